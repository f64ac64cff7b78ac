#include "tools/metrics/sample_printer.hpp"

#include "capture/json_writer.hpp"
#include "capture/report/table.hpp"
#include "sampler/base/text.hpp"

namespace ringside::tools {
namespace {

using counters::OaChoice;

std::string number(const OaChoice& choice, double value) {
  return figure(value, choice.metric->is_real ? 2 : 0);
}

std::string cell(const OaChoice& choice, std::string_view content) {
  return text("  {:>{}}", content,
              std::max<std::size_t>(choice.name.size(), choice.metric->is_real ? 6 : 11));
}

std::string lead(std::string_view time, std::string_view reason, std::string_view context,
                 std::string_view overrun) {
  return text("{:>10}  {:<14}  {:>10}  {:<7}", time, reason, context, overrun);
}

}  // namespace

std::string SamplePrinter::caveat() const {
  return text("GPU-wide, between the nearest reports, which are {:.2f} ms apart",
              to_milliseconds(resolution_));
}

std::string SamplePrinter::as_json(const OaSample& sample) const {
  JsonWriter json;
  json.begin_object().member("set", selection_.set->name).member("time_s", to_seconds(sample.end - origin_));
  json.member("begin_ns", sample.begin).member("duration_s", to_seconds(sample.end - sample.begin));
  json.member("scope", "gpu").member("resolution_ms", to_milliseconds(resolution_));
  json.key("reason")
      .value_or_null(sample.reason)
      .member("context", sample.context)
      .member("overrun", sample.overrun);
  json.key("why_absent").value_or_null(sample.why_absent).key("metrics").begin_object();
  for (std::size_t i = 0; i < selection_.choices.size(); ++i) {
    json.key(selection_.choices[i].name);
    i < sample.values.size() ? json.value(sample.values[i]) : json.null();
  }
  json.end_object().end_object().end_line();
  return std::move(json.out);
}

std::string SamplePrinter::row(const OaSample& sample) {
  const bool is_first = !known(origin_);
  if (is_first) origin_ = sample.begin;
  if (json_) return as_json(sample);
  std::string out;
  if (is_first) {
    out = text("{}: {}\n{}", selection_.set->name, caveat(), lead("time", "reason", "context", "overrun"));
    for (const OaChoice& choice : selection_.choices) out += cell(choice, choice.name);
    out += "\n" + lead("s", "", "", "");
    for (const OaChoice& choice : selection_.choices) out += cell(choice, choice.unit);
    out += '\n';
  }
  out += lead(figure(to_seconds(sample.end - origin_), 4), sample.reason.empty() ? "-" : sample.reason,
              sample.context ? text("0x{:x}", *sample.context) : "-",
              sample.overrun ? (*sample.overrun ? "yes" : "no") : "-");
  if (!sample.why_absent.empty()) return text("{}  unknown: {}\n", out, sample.why_absent);
  for (std::size_t i = 0; i < std::min(sample.values.size(), selection_.choices.size()); ++i) {
    out += cell(selection_.choices[i], number(selection_.choices[i], sample.values[i]));
  }
  return out + '\n';
}

std::string SamplePrinter::range(const OaSample& sample) {
  origin_ = sample.begin;
  if (json_) return as_json(sample);
  Table table{text("{} over {:.3f} s", selection_.set->name, to_seconds(sample.end - sample.begin)),
              {{"", Table::Align::left}, {}, {"", Table::Align::left}},
              {},
              {caveat() + "."}};
  for (std::size_t i = 0; i < selection_.choices.size(); ++i) {
    const OaChoice& choice = selection_.choices[i];
    table.rows.push_back({std::string(choice.name),
                          i < sample.values.size() ? number(choice, sample.values[i]) : "unknown",
                          std::string(choice.unit)});
  }
  if (!sample.why_absent.empty()) table.footnotes.push_back(text("Unknown because {}.", sample.why_absent));
  if (sample.overrun == true) table.footnotes.emplace_back("Reports were lost, so counts may be too low.");
  return to_text(table);
}

}  // namespace ringside::tools
