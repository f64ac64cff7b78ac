#pragma once

#include "sampler/feed/connection.hpp"
#include "tests/support/process.hpp"

namespace ringside::test {

// What jq's `filter` makes of the JSON, as raw text without the last newline.
std::string query(const std::string& json, const std::string& filter);
double query_number(const std::string& json, const std::string& filter);  // NaN for anything else

const Reading* find_reading(const Batch& batch, std::string_view name, std::string_view instance = {});
double value_of(const Batch& batch, std::string_view name, std::string_view instance = {});  // NaN if absent
std::string reason_of(const Batch& batch, std::string_view name, std::string_view instance = {});

// Asks until the series has had a value in `replies` replies, and returns the last reply.
Batch ask_until(feed::Connection& connection, const feed::Request& request, std::string_view name,
                std::string_view instance = {}, int replies = 1);

}  // namespace ringside::test
