#pragma once

#include <string>

#include "tools/counters/oa/catalogue.hpp"

namespace ringside::counters {

// i915's framing of a stream, which recordings use too and which is added to xe's bare reports.
struct RecordHeader {
  enum Type : std::uint32_t { report = 1, report_lost = 2, buffer_lost = 3 };
  std::uint32_t type;
  std::uint16_t padding, size;  // the size includes the header
};

void append_record(std::vector<std::uint8_t>& out, std::uint32_t type, Bytes payload = {});

// Splits the first record off, header included. Empty if there is no whole one.
Bytes take_record(Bytes& records);

// A report, and what the counters did since the one before.
struct OaStep {
  std::uint32_t timestamp = 0;  // its low 32 bits
  std::uint32_t ticks = 0;      // since the previous report; 0 where `counts` is empty
  unsigned reasons = 0;
  std::optional<std::uint32_t> context;
  bool overrun = false;  // reports were lost before this one
  OaCounts counts;  // empty for the first report, and after a gap in which counters may have wrapped twice
};

std::string describe_reasons(unsigned reasons);  // "timer", "context-switch+timer"

// Turns a stream's records into steps.
class OaDecoder {
 public:
  OaDecoder(const OaCatalogue& catalogue, const OaSet& set);

  // Returns nothing for a record that is not a report. Throws for a report of the wrong size.
  const OaStep* decode(Bytes record);

 private:
  const OaCatalogue& catalogue_;
  const OaSet& set_;
  bool halved_;
  std::vector<std::uint8_t> earlier_, later_;  // copies, so that the library gets them aligned
  bool lost_ = false;
  OaStep step_;
};

}  // namespace ringside::counters
