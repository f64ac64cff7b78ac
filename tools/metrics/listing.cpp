#include "tools/metrics/listing.hpp"

#include <map>

#include "capture/json_writer.hpp"
#include "capture/report/table.hpp"
#include "sampler/base/text.hpp"
#include "tools/counters/oa/selection.hpp"

namespace ringside::tools {
namespace {

using namespace counters;

std::map<std::string_view, std::vector<const OaSet*>> by_group(const MetricListing& listing) {
  std::map<std::string_view, std::vector<const OaSet*>> groups;
  for (const OaSet* set : listing.sets) groups[set->group].push_back(set);
  return groups;
}

std::optional<double> megahertz(std::uint64_t hz) {
  return hz != 0 ? std::optional(static_cast<double>(hz) / 1e6) : std::nullopt;
}

std::optional<double> timestamp_megahertz(const MetricListing& listing) {
  const OaCatalogue& catalogue = listing.catalogue;
  return megahertz(listing.gpu.empty() ? 0 : catalogue.facts().timestamp_hz << catalogue.halves_time());
}

std::string metric_lines(const OaSet& set) {
  std::string lines;
  for (const OaMetric& metric : set.metrics) {
    lines += text("    {:<36} {:<9} {}", metric.name, metric.unit, metric.description);
    const char* separator = " Also called ";
    for (const auto alias : aliases_of(metric)) lines += text("{}{}", std::exchange(separator, ", "), alias);
    lines += '\n';
  }
  return lines + '\n';
}

void add_set(JsonWriter& json, const OaSet& set, bool with_metrics) {
  json.begin_object().member("name", set.name).member("label", set.label).member("guid", set.guid);
  if (with_metrics) {
    json.key("metrics").begin_array();
    for (const OaMetric& metric : set.metrics) {
      json.begin_object().member("name", metric.name).member("label", metric.label);
      json.key("unit").value_or_null(metric.unit).member("description", metric.description);
      json.key("aliases").begin_array();
      for (const std::string_view alias : aliases_of(metric)) json.value(alias);
      json.end_array().end_object();
    }
    json.end_array();
  }
  json.end_object();
}

}  // namespace

std::string listing_text(const MetricListing& listing) {
  const OaFacts& facts = listing.catalogue.facts();
  const UnitCounts units = count_units(facts);
  const bool present = !listing.gpu.empty();
  std::string out = text("Device      8086:{:04x}, {} driver, {}\n", facts.device_id, name_of(facts.driver),
                         present ? text("revision {}, at {}", facts.revision, listing.gpu) : "not present");
  out += text("Topology    {} slice{}, {} subslices, {} EUs{}\n", units.slices, units.slices == 1 ? "" : "s",
              units.subslices, units.eus, present ? "" : " (assumed)");
  out += text("Min clock   {}\n", figure(megahertz(facts.min_hz), 0, "MHz"));
  out += text("Max clock   {}\n", figure(megahertz(facts.max_hz), 0, "MHz"));
  out += text("Timestamps  {}\n", figure(timestamp_megahertz(listing), 1, "MHz"));
  for (const auto& [group, sets] : by_group(listing)) {
    out += text("\nGroup {}, which measures one set at a time\n", group);
    for (const OaSet* set : sets) {
      out += text("  {}: {} ({} metrics)\n", set->name, set->label, set->metrics.size());
      if (listing.with_metrics) out += metric_lines(*set);
    }
  }
  return out;
}

std::string listing_json(const MetricListing& listing) {
  const OaFacts& facts = listing.catalogue.facts();
  const UnitCounts units = count_units(facts);
  const bool present = !listing.gpu.empty();
  JsonWriter json;
  json.begin_object().key("device").begin_object().member("pci_id", text("0x{:04x}", facts.device_id));
  json.member("driver", name_of(facts.driver))
      .member("present", present)
      .key("gpu")
      .value_or_null(listing.gpu);
  json.member("revision", present ? std::optional(facts.revision) : std::nullopt);
  json.member("slices", units.slices).member("subslices", units.subslices).member("eus", units.eus);
  json.member("min_clock_mhz", megahertz(facts.min_hz)).member("max_clock_mhz", megahertz(facts.max_hz));
  json.member("timestamp_mhz", timestamp_megahertz(listing)).end_object().key("groups").begin_array();
  for (const auto& [group, sets] : by_group(listing)) {
    json.begin_object().member("name", group).key("sets").begin_array();
    for (const OaSet* set : sets) add_set(json, *set, listing.with_metrics);
    json.end_array().end_object();
  }
  json.end_array().end_object().end_line();
  return std::move(json.out);
}

}  // namespace ringside::tools
