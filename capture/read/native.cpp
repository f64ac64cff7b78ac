#include "capture/read/native.hpp"

#include <cmath>
#include <stdexcept>

#include "capture/read/decoder.hpp"

namespace ringside {
namespace {

using namespace decoding;
static_assert(Input::padding >= simdjson::SIMDJSON_PADDING);

constexpr Nanos latest_origin = Nanos{1} << 61;  // some 70 years
constexpr std::uint64_t most_bad_lines_in_a_row = 1000;
constexpr std::size_t most_notes = 100;
// A file with its batch lines filtered out must not pile up in memory.
constexpr std::size_t most_batch_bytes = 4 << 20;

class NativeReader {
 public:
  NativeReader(Input& input, Import& import) : input_(input), import_(import) {}

  void read() {
    import_.info.is_native = true;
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
    if (!unknown_type_.empty()) {
      import_.info.notes.push_back(
          text("Lines of a type that this release does not know, such as {}, were left out.", unknown_type_));
    }
    if (batch_bytes_ > 0) hand_over_unfinished();
    release_early_batches();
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
    } else if (type == "note") {
      if (import_.info.notes.size() < most_notes)
        import_.info.notes.emplace_back(member<std::string_view>(json, "text"));
    } else if (type == "end") {
      finished_ = true;
    } else if (type == "header") {
      throw std::runtime_error(
          text("a second capture begins at line {}. Give each as a file of its own.", input_.line_number()));
    } else if (unknown_type_.empty()) {
      unknown_type_ = text("\"{:.40}\"", type);
    }
  }

  void hand_over_unfinished() {
    if (!batch_.frames.empty()) batch_.time = std::max(batch_.time, batch_.frames.back().end);
    if (!batch_.readings.empty()) batch_.time = std::max(batch_.time, batch_.readings.back().time);
    hand_over();
  }

  void hand_over() {
    // The layer learns its GPU's id a moment after the header is written, but before any reading. Consumers
    // are told the subject once, so the first batches wait for it.
    early_bytes_ += batch_bytes_ + sizeof(Batch);
    is_early_ = is_early_ && import_.info.subject.gpu_id.empty() && batch_.readings.empty() &&
                early_bytes_ < most_batch_bytes;
    if (is_early_) {
      early_batches_.push_back(batch_);
    } else {
      release_early_batches();
      import_.add(batch_);
    }
    format::clear(batch_);
    batch_bytes_ = 0;
  }

  void release_early_batches() {
    for (const Batch& batch : std::exchange(early_batches_, {})) import_.add(batch);
  }

  Input& input_;
  Import& import_;
  simdjson::dom::parser parser_;
  Decoder decoder_;
  Batch batch_;
  std::size_t batch_bytes_ = 0;
  std::vector<Batch> early_batches_;
  std::size_t early_bytes_ = 0;
  std::string unknown_type_;
  bool is_early_ = true, finished_ = false;
};

}  // namespace

Importer native_importer() {
  return {
      "Ringside capture",
      [](std::string_view head) { return head.find(text("\"{}\"", format::name)) != std::string_view::npos; },
      [](Input& input, Import& import) { NativeReader(input, import).read(); }};
}

}  // namespace ringside
