#include "tests/diagnosis_e2e/played.hpp"

#include <doctest/doctest.h>
#include <simdjson.h>

namespace ringside::test {

Report report_on(const std::string& path) {
  const Outcome outcome = run({ringside_program(), "report", path, "--json"});
  INFO(outcome.err);
  REQUIRE(outcome.exit_code == 0);
  simdjson::dom::parser parser;
  const simdjson::dom::element json = parser.parse(outcome.out);
  Report report{std::string(json["bound_by"]), json["fps"]["mean"], {}, outcome.out};
  for (const simdjson::dom::element hitch : json["hitches"].get_array())
    report.hitches[hitch["frame"]] = {std::string(hitch["cause"]), std::string(hitch["evidence"])};
  return report;
}

}  // namespace ringside::test
