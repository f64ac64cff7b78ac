#include "capture/read/native.hpp"

#include <simdjson.h>

#include <algorithm>
#include <stdexcept>
#include <unordered_map>
#include <utility>

#include "capture/fields.hpp"
#include "sampler/base/text.hpp"

namespace ringside {
namespace {

using simdjson::dom::array;
using simdjson::dom::element;
using simdjson::dom::object;
static_assert(Input::padding >= simdjson::SIMDJSON_PADDING);

// Some 70 years and 2 years: beyond any clock and any run, and far from overflowing in sums.
constexpr Nanos latest_origin = Nanos{1} << 61, longest_time = Nanos{1} << 56;
constexpr std::uint64_t most_bad_lines_in_a_row = 1000;
constexpr std::size_t most_series = 65'536, most_notes = 100;
constexpr std::uint32_t most_queues = 65'536;
// A file with its batch lines filtered out must not pile up in memory.
constexpr std::size_t most_batch_bytes = 4 << 20;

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

class NativeReader {
 public:
  NativeReader(Input& input, Import& import) : input_(input), import_(import) {}

  void read() {
    read_header();
    std::uint64_t bad_lines = 0, in_a_row = 0;
    std::string first_damage;
    for (auto line = next_line(); line && in_a_row < most_bad_lines_in_a_row; line = next_line()) {
      try {
        read_line(*line);
        in_a_row = 0;
      } catch (const Damage& damage) {
        if (input_.peek(1).empty()) break;  // half a last line is only the cut
        if (bad_lines++ == 0) first_damage = text("line {}, where {}", input_.line_number(), damage.what);
        ++in_a_row;
      }
    }
    if (bad_lines > 0)
      import_.info.notes.push_back(
          text("Damaged lines were left out: {}, from {}.", bad_lines, first_damage));
    if (batch_bytes_ > 0) hand_over_unfinished();
    import_.info.cut_off = !finished_;
  }

 private:
  std::optional<std::string_view> next_line() {
    std::optional<std::string_view> line = input_.line();
    while (line && !line->starts_with('{') && trim(*line).empty()) line = input_.line();
    return line;
  }

  object parse(std::string_view line) {
    object json;
    if (parser_.parse(line.data(), line.size(), false).get(json) != simdjson::SUCCESS) {
      throw Damage{"it is not a JSON object"};
    }
    return json;
  }

  void read_header() {
    try {
      const object json = parse(next_line().value_or(""));
      const auto version = member<std::uint64_t>(json, "version");
      if (version > format::version) {
        throw std::runtime_error(
            text("it is a version {} capture, newer than the version {} that this Ringside reads. Update "
                 "Ringside.",
                 version, format::version));
      }
      // Tools that hold numbers as doubles round a large origin, which shifts every time alike.
      const auto origin = member<double>(json, "origin");
      if (std::abs(origin) > static_cast<double>(latest_origin)) throw Damage{"\"origin\" is too large"};
      if (json["origin"].get(decoder_.origin) != simdjson::SUCCESS)
        decoder_.origin = static_cast<Nanos>(origin);
      batch_.time = decoder_.origin;
      import_.info.subject = decoder_.record<Subject>(json);
      import_.info.recorded = member<std::string_view>(json, "recorded");
      for (const element series : member<array>(json, "series")) {
        if (!series.is_object()) throw Damage{"a series is wrong"};
        decoder_.declare_series(as<object>(series));
      }
    } catch (const Damage& damage) {
      throw std::runtime_error(
          text("its header is cut off or damaged ({}). A capture has one JSON object on each line, as jq -c "
               "writes.",
               damage.what));
    }
  }

  void read_line(std::string_view line) {
    finished_ = false;
    if (!import_.needs_submissions() && line.starts_with(R"({"type":"submissions")")) return;
    const object json = parse(line);
    const auto type = member<std::string_view>(json, "type");
    bool is_record = false;
    format::for_each(format::lists, [&](const auto& list) {
      if (is_record || type != list.name) return;
      is_record = true;
      decoder_.append(batch_.*list.member, json);
    });
    if (!is_record) return read_other(type, json);
    batch_bytes_ += line.size();
    if (batch_bytes_ > most_batch_bytes) hand_over_unfinished();
  }

  void read_other(std::string_view type, object json) {
    if (type == "batch") {
      const auto line = decoder_.record<Batch>(json);
      format::for_each(format::fields<Batch>,
                       [&](const auto& field) { batch_.*field.member = line.*field.member; });
      hand_over();
    } else if (type == "series") {
      decoder_.declare_series(json);
    } else if (type == "subject") {
      import_.info.subject = decoder_.record<Subject>(json);
    } else if (type == "note" && import_.info.notes.size() < most_notes) {
      import_.info.notes.emplace_back(member<std::string_view>(json, "text"));
    } else if (type == "end") {
      finished_ = true;
    } else if (type == "header") {
      throw std::runtime_error(
          text("a second capture begins at line {}. Give each as a file of its own.", input_.line_number()));
    }
  }

  void hand_over_unfinished() {
    if (!batch_.frames.empty()) batch_.time = std::max(batch_.time, batch_.frames.back().end);
    if (!batch_.readings.empty()) batch_.time = std::max(batch_.time, batch_.readings.back().time);
    hand_over();
  }

  void hand_over() {
    import_.add(batch_);
    format::clear(batch_);
    batch_bytes_ = 0;
  }

  Input& input_;
  Import& import_;
  simdjson::dom::parser parser_;
  Decoder decoder_;
  Batch batch_;
  std::size_t batch_bytes_ = 0;
  bool finished_ = false;
};

}  // namespace

Importer native_importer() {
  return {
      "Ringside capture",
      [](std::string_view head) { return head.find(text("\"{}\"", format::name)) != std::string_view::npos; },
      [](Input& input, Import& import) { NativeReader(input, import).read(); }};
}

}  // namespace ringside
