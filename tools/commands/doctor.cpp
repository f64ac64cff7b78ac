#include <cstdio>
#include <thread>

#include "sampler/base/text.hpp"
#include "tools/command.hpp"
#include "tools/doctor/bundle.hpp"
#include "tools/doctor/layers.hpp"
#include "tools/doctor/metric_report.hpp"
#include "tools/launch/layer_environment.hpp"

namespace ringside::tools {
namespace {

struct Arguments {
  std::string bundle, root;
};

constexpr int bundle_readings = 5;
constexpr Nanos spacing = 400 * millisecond;
constexpr Nanos patience = 1500 * millisecond;  // amdgpu measures PCIe traffic for a second

int run(const Arguments& arguments) {
  const auto bundle =
      arguments.bundle.empty() ? nullptr : std::make_shared<BundleRecorder>(arguments.root, arguments.bundle);
  const std::shared_ptr<Host> host = bundle ? bundle : std::make_shared<Host>(arguments.root);
  if (host->is_this_machine()) std::puts(check_layers(installation_root()).c_str());

  const std::size_t recorded = host->bundle_steps();
  const std::size_t readings = recorded > 0 ? recorded : bundle ? bundle_readings : 3;
  Monitor monitor(host, {});
  for (std::size_t taken = 1;; ++taken) {
    if (bundle) bundle->save_step(monitor.time());
    if (taken == readings) break;
    if (recorded == 0) std::this_thread::sleep_for(std::chrono::nanoseconds(spacing));
    monitor.refresh(patience);
  }

  const std::string report = report_metrics(monitor);
  std::fputs(report.c_str(), stdout);
  if (!bundle) return 0;
  bundle->save_report(report);
  std::puts(text("\nSaved {} readings, without serial numbers or process names. Replay them with: ringside "
                 "top --root {}",
                 readings, printable(arguments.bundle))
                .c_str());
  return 0;
}

}  // namespace

Command doctor_command() {
  const auto arguments = std::make_shared<Arguments>();
  return {.name = "doctor",
          .summary = "Say whether the layer loads, and where each metric comes from or why it is missing",
          .examples = {"ringside doctor", "ringside doctor --bundle my-gpu && tar czf my-gpu.tar.gz my-gpu"},
          .options = {{"--bundle", &arguments->bundle,
                       "Also save a few readings in this new folder, for a bug report", "DIR"},
                      {"--root", &arguments->root, root_help, "DIR"}},
          .run = [arguments] { return run(*arguments); }};
}

}  // namespace ringside::tools
