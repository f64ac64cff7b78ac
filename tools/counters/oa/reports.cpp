#include "tools/counters/oa/reports.hpp"

#include <stdexcept>

#include "sampler/base/text.hpp"

namespace ringside::counters {

void append_record(std::vector<std::uint8_t>& out, std::uint32_t type, Bytes payload) {
  const std::size_t size = sizeof(RecordHeader) + (payload.size() + 7) / 8 * 8, end = out.size() + size;
  append(out, bytes_of(RecordHeader{type, 0, static_cast<std::uint16_t>(size)}));
  append(out, payload);
  out.resize(end);
}

Bytes take_record(Bytes& records) {
  if (records.size() < sizeof(RecordHeader)) return {};
  const std::size_t size = load<RecordHeader>(records.data(), 0).size;
  if (size < sizeof(RecordHeader) || size > records.size()) return {};
  const Bytes record = records.first(size);
  records = records.subspan(size);
  return record;
}

std::string describe_reasons(unsigned reasons) {
  std::string names;
  for (const char* name : {"timer", "trigger-1", "trigger-2", "context-switch", "go-transition",
                           "clock-ratio-change", "mmio-trigger"}) {
    if ((reasons & 1) != 0) names.append(names.empty() ? "" : "+").append(name);
    reasons >>= 1;
  }
  return names.empty() ? "unknown" : names;
}

OaDecoder::OaDecoder(const OaCatalogue& catalogue, const OaSet& set)
    : catalogue_(catalogue), set_(set), halved_(catalogue.halves_time()) {}

const OaStep* OaDecoder::decode(Bytes record) {
  const std::uint32_t type = load<RecordHeader>(record.data(), 0).type;
  if (type == RecordHeader::buffer_lost) earlier_.clear();
  if (type == RecordHeader::buffer_lost || type == RecordHeader::report_lost) lost_ = true;
  if (type != RecordHeader::report) return nullptr;

  const Bytes report = record.subspan(sizeof(RecordHeader));
  if (report.size() != set_.report_size) {
    throw std::runtime_error(
        text("an OA report has {} bytes where {} has {}", report.size(), set_.name, set_.report_size));
  }
  const OaFacts& facts = catalogue_.facts();
  const auto word = [&](std::size_t index) {
    return load<std::uint32_t>(report.data(), index * (set_.has_wide_header() ? 8 : 4));
  };
  const bool is_haswell = facts.driver == OaDriver::i915 && set_.format == 5;
  constexpr std::uint32_t no_context = UINT32_MAX;
  step_.ticks = word(1) - step_.timestamp;
  step_.timestamp = word(1);
  // Before Gen12 the seventh bit means something else.
  step_.reasons = is_haswell ? 0 : word(0) >> 19 & (is_gen12_or_later(facts.device_id) ? 0x7f : 0x3f);
  step_.context = is_haswell || word(2) == no_context ? std::nullopt : std::optional(word(2));
  step_.overrun = std::exchange(lost_, false);

  // The fastest counters wrap in 0.18 s, so a longer hole may hide a whole turn.
  const bool gap_is_safe = !step_.overrun || step_.ticks < facts.timestamp_hz / 10;
  later_.assign(record.begin(), record.end());
  if (!earlier_.empty() && gap_is_safe) {
    catalogue_.subtract(set_, earlier_, later_, step_.counts);
    // The library's own difference is wrong where a halved timestamp wraps or has odd ticks to carry.
    step_.counts.values[0] = halved_ ? (step_.ticks + (~step_.timestamp & step_.ticks & 1)) / 2 : step_.ticks;
  } else {
    step_.ticks = 0;
    step_.counts = {};
  }
  earlier_.swap(later_);
  return &step_;
}

}  // namespace ringside::counters
