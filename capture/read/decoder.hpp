#pragma once

#include <simdjson.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "capture/fields.hpp"
#include "sampler/base/text.hpp"

// For native.cpp alone, since simdjson is slow to compile.
namespace ringside::decoding {

using simdjson::dom::array;
using simdjson::dom::element;
using simdjson::dom::object;

// Over two years: beyond any run, and far from overflowing in sums.
inline constexpr Nanos longest_time = Nanos{1} << 56;
inline constexpr std::uint32_t most_series = 65'536, most_queues = 65'536;

// A line that cannot be understood.
struct Damage {
  std::string what;
};

// Thrown for a value that does not suit its field; whoever knows the field's name makes a Damage of it.
struct WrongValue {};

template <typename Value>
Value as(element json) {
  Value value{};
  if (json.get(value) != simdjson::SUCCESS) throw WrongValue{};
  return value;
}

template <typename Value>
Value member(object json, std::string_view name) {
  Value value{};
  if (json[name].get(value) != simdjson::SUCCESS) throw Damage{text("\"{}\" is missing or wrong", name)};
  return value;
}

// Fills records from JSON by their lists of fields.
class Decoder {
 public:
  Nanos origin = 0;

  template <typename Record>
  Record record(object json) {
    Record result{};
    each_field<Record>(json, [&](const auto& field, element value) { set(field, result, value); });
    return result;
  }

  void append(std::vector<Submission>& submissions, object json) {
    rows_.assign(member<array>(json, "submitted").size(), {});
    each_field<Submission>(json, [&](const auto& field, element column) {
      const auto values = as<array>(column);
      if (values.size() != rows_.size()) throw WrongValue{};
      auto row = rows_.begin();
      for (const element value : values) set(field, *row++, value);
    });
    submissions.insert(submissions.end(), rows_.begin(), rows_.end());
  }

  template <typename Record>
  void append(std::vector<Record>& records, object json) {
    auto found = record<Record>(json);
    if constexpr (std::is_same_v<Record, Reading>) {
      if (!found.series) throw Damage{"a reading has no series"};
    } else if constexpr (std::is_same_v<Record, QueueInfo>) {
      if (found.id >= most_queues) throw Damage{"a queue's id is too large"};
    } else if constexpr (requires { found.end - found.begin; }) {
      if (found.end < found.begin) throw Damage{"a record ends before it begins"};
    }
    records.push_back(std::move(found));
  }

  void declare_series(object json) {
    if (series_.size() >= most_series) throw Damage{text("there are over {} series", most_series)};
    series_[member<std::uint64_t>(json, "id")] = std::make_shared<const Series>(record<Series>(json));
  }

 private:
  // Our writer keeps the order of the list, so the next key is tried before all are searched.
  template <typename Record, typename Visit>
  static void each_field(object json, Visit visit) {
    auto next = json.begin();
    const auto end = json.end();
    format::for_each(format::fields<Record>, [&](const auto& field) {
      auto found = next;
      while (found != end && !found.key_equals(field.name)) ++found;
      if (found == end) {
        for (found = json.begin(); found != next && !found.key_equals(field.name);) ++found;
        if (found == next) return check_optional(field);
      }
      try {
        visit(field, found.value());
      } catch (const WrongValue&) {
        throw Damage{text("\"{}\" has a wrong value", field.name)};
      }
      next = ++found;
    });
  }

  // A record cannot do without a moment that has no unknown default.
  template <typename Record, typename Value>
  static void check_optional(const format::Field<Record, Value>& field) {
    if constexpr (std::is_same_v<Value, Nanos>) {
      if (field.from != format::From::nothing && known(Record{}.*field.member))
        throw Damage{text("\"{}\" is missing", field.name)};
    }
  }

  template <typename Record, typename Value>
  void set(const format::Field<Record, Value>& field, Record& record, element json) {
    Value& value = record.*field.member;
    if constexpr (std::is_same_v<Value, Nanos>) {
      if (json.is_null()) check_optional(field);
      value = json.is_null() ? unknown_time : time(json, format::base_of(field.from, record, origin));
    } else if (!json.is_null()) {
      set(value, json);
    }
  }

  static Nanos time(element json, Nanos base) {
    const auto offset = as<std::int64_t>(json);
    if (offset < -longest_time || offset > longest_time) throw WrongValue{};
    return base + offset;
  }

  template <typename Value>
  void set(Value& value, element json) {
    if constexpr (std::is_enum_v<Value>) {
      const auto names = format::names_of(value);
      const auto found = std::find(names.begin(), names.end(), as<std::string_view>(json));
      if (found == names.end()) throw WrongValue{};
      value = static_cast<Value>(found - names.begin());
    } else if constexpr (std::is_same_v<Value, std::int32_t> || std::is_same_v<Value, std::uint32_t>) {
      const auto wide = as<std::int64_t>(json);
      if (!std::in_range<Value>(wide)) throw WrongValue{};
      value = static_cast<Value>(wide);
    } else {
      value = as<Value>(json);
    }
  }
  static void set(std::string& value, element json) { value = as<std::string_view>(json); }
  void set(SeriesRef& value, element json) {
    const auto found = series_.find(as<std::uint64_t>(json));
    if (found == series_.end()) throw WrongValue{};
    value = found->second;
  }
  template <typename Value>
  void set(std::optional<Value>& value, element json) {
    set(value.emplace(), json);
  }
  template <typename Record>
  void set(std::vector<Record>& records, element json) {
    for (const element item : as<array>(json)) records.push_back(record<Record>(as<object>(item)));
  }

  std::unordered_map<std::uint64_t, SeriesRef> series_;
  std::vector<Submission> rows_;
};

}  // namespace ringside::decoding
