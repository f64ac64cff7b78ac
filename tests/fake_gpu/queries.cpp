#include "tests/fake_gpu/queries.hpp"

#include <charconv>
#include <cmath>

#include "sampler/base/text.hpp"
#include "tests/support/paths.hpp"

namespace ringside::test {

std::string query(const std::string& json, const std::string& filter) {
  const TempFolder folder;
  write_file(folder / "input.json", json);
  // Without arithmetic, jq 1.7 keeps a number as it was written.
  const Outcome outcome = run({"jq", "-rc", "(" + filter + ") | (.. | numbers) += 0", folder / "input.json"});
  return std::string(trim(outcome.out + outcome.err));
}

double query_number(const std::string& json, const std::string& filter) {
  const std::string answer = query(json, filter);
  double number = NAN;
  std::from_chars(answer.data(), answer.data() + answer.size(), number);
  return number;
}

const Reading* find_reading(const Batch& batch, std::string_view name, std::string_view instance) {
  for (const Reading& reading : batch.readings) {
    if (reading.series->name == name && reading.series->instance == instance) return &reading;
  }
  return nullptr;
}

double value_of(const Batch& batch, std::string_view name, std::string_view instance) {
  const Reading* reading = find_reading(batch, name, instance);
  return reading != nullptr ? reading->value.value_or(NAN) : NAN;
}

std::string reason_of(const Batch& batch, std::string_view name, std::string_view instance) {
  const Reading* reading = find_reading(batch, name, instance);
  return reading != nullptr ? reading->reason : "no such reading";
}

Batch ask_until(feed::Connection& connection, const feed::Request& request, std::string_view name,
                std::string_view instance, int replies) {
  Batch batch;
  eventually([&] {
    sleep_for(50 * millisecond);
    connection.exchange(request, batch = {}, 30 * second);
    return !std::isnan(value_of(batch, name, instance)) && --replies == 0;
  });
  return batch;
}

}  // namespace ringside::test
