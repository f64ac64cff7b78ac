#include <algorithm>

#include "sampler/base/text.hpp"
#include "tools/command.hpp"
#include "tools/counters/oa/device.hpp"
#include "tools/metrics/listing.hpp"
#include "tools/metrics/sampling.hpp"
#include "tools/reading/output_file.hpp"

namespace ringside::tools {
namespace {

constexpr const char* gpu_help =
    "Which GPU: a PCI address, card1 or renderD128 (default: the first Intel one)";

Gpu intel_gpu(const std::string& name) {
  const std::vector<Gpu> gpus = find_gpus(Host());
  const auto found = std::find_if(gpus.begin(), gpus.end(), [&](const Gpu& gpu) {
    return name.empty() ? gpu.driver == "i915" || gpu.driver == "xe" : is_named(gpu, name, gpus);
  });
  if (found != gpus.end()) return *found;
  throw std::runtime_error(name.empty()
                               ? "there is no Intel GPU here, and only those have OA metrics. To see one's "
                                 "metrics all the same: ringside metrics list --device 0x9a49"
                               : text("there is no GPU {}. `ringside doctor` lists them.", name));
}

// "0x9a49", "9A49" or "8086:9a49".
std::uint32_t parse_pci_id(const std::string& typed) {
  const std::string lower = lower_case(trim(typed));
  std::string_view digits = lower;
  for (const std::string_view prefix : {"0x", "8086:", "0x"}) {
    if (digits.starts_with(prefix)) digits.remove_prefix(prefix.size());
  }
  const auto id = take_number(digits, 16);
  if (!id || !digits.empty() || *id > 0xffff) {
    throw std::runtime_error(text("{} is not the PCI id of an Intel GPU. Give one such as 0x9a49.", typed));
  }
  return static_cast<std::uint32_t>(*id);
}

Command list_command() {
  struct Arguments {
    std::string gpu, device, set;
    bool only_sets = false, json = false;
  };
  const auto arguments = std::make_shared<Arguments>();
  const auto run = [arguments] {
    const Gpu gpu = arguments->device.empty() ? intel_gpu(arguments->gpu) : Gpu{};
    const auto catalogue = arguments->device.empty()
                               ? load_catalogue(*counters::open_oa_device(gpu))
                               : std::make_shared<counters::OaCatalogue>(
                                     counters::assumed_facts(parse_pci_id(arguments->device)));
    MetricListing listing{*catalogue, gpu.id, {}, !arguments->only_sets};
    for (const counters::OaSet& set : catalogue->sets()) listing.sets.push_back(&set);
    if (!arguments->set.empty()) listing.sets = {&catalogue->set(arguments->set)};
    OutputFile out("-", {});
    out.write(arguments->json ? listing_json(listing) : listing_text(listing));
    out.commit();
    return 0;
  };
  return {.name = "list",
          .summary = "List a GPU's facts, groups, metric sets and metrics",
          .examples = {"ringside metrics list --sets",
                       "ringside metrics list --device 0x9a49 --set RenderBasic --json"},
          .options = {{"--gpu", &arguments->gpu, gpu_help, "GPU"},
                      {"--device", &arguments->device, "List a GPU that need not be present", "PCI_ID"},
                      {"-s,--set", &arguments->set, "List only this set", "SET"},
                      {"--sets", &arguments->only_sets, "Leave the metrics out"},
                      {"--json", &arguments->json, "Print JSON instead of text"}},
          .run = run};
}

Command sample_command() {
  struct Arguments : SamplingOptions {
    std::string gpu, names;
  };
  const auto arguments = std::make_shared<Arguments>();
  const auto run = [arguments] {
    if (arguments->period_ms != 0 && !(arguments->period_ms >= 2 && arguments->period_ms <= 3.6e6)) {
      throw std::runtime_error("--period takes 2 to 3600000 milliseconds, or 0 for every report.");
    }
    if (arguments->count && *arguments->count < 1) throw std::runtime_error("--count takes 1 or more.");
    if (arguments->recording == "-")
      throw std::runtime_error("the samples go to standard output. Record to a file.");
    for (const std::string_view name : split(arguments->names, ',')) {
      if (!trim(name).empty()) arguments->metrics.emplace_back(trim(name));
    }
    return sample_metrics(intel_gpu(arguments->gpu), *arguments);
  };
  return {
      .name = "sample",
      .summary = "Sample metrics periodically, or over one run of a command",
      .examples = {"ringside metrics sample -m GpuBusy,EuActive --period 500",
                   "sudo ringside metrics sample -n 100 --record run.record",
                   "ringside metrics sample -m all -- vkcube --c 600"},
      .options = {{"--gpu", &arguments->gpu, gpu_help, "GPU"},
                  {"-s,--set", &arguments->set, "The metric set (default: RenderBasic)", "SET"},
                  {"-m,--metrics", &arguments->names,
                   "Names with commas between, or all (default: a handful)", "LIST"},
                  {"-p,--period", &arguments->period_ms,
                   "Length of a sample; 0 for every report (default: 100)", "MS"},
                  {"-n,--count", &arguments->count, "Stop after so many samples", "COUNT"},
                  {"-o,--record", &arguments->recording, "Also record every report, in IGT's format", "FILE"},
                  {"--json", &arguments->json, "Print one JSON object for each sample"},
                  {"COMMAND", &arguments->command,
                   "After --: run this, and print one sample of its whole run"}},
      .run = run};
}

}  // namespace

Command metrics_command() {
  return {.name = "metrics",
          .summary = "List and sample the OA hardware counters of Intel GPUs",
          .examples = {"ringside metrics list --sets", "ringside metrics sample -m GpuBusy,EuActive"},
          .subcommands = {list_command(), sample_command()}};
}

}  // namespace ringside::tools
