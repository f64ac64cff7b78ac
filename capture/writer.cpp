#include "capture/writer.hpp"

#include <zstd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <unordered_map>

#include "capture/fields.hpp"
#include "capture/json_writer.hpp"
#include "sampler/base/text.hpp"

namespace ringside {
namespace {

// Every flush is a whole zstd frame, so a killed game leaves a file that any tool opens. Small ones keep the
// compressor's memory small too.
constexpr std::size_t flush_size = 48 << 10;
constexpr std::size_t submissions_per_line = 512;
constexpr int compression_level = 1;

std::string utc_time_at(Nanos monotonic) {
  const Nanos moment =
      read_clock(CLOCK_REALTIME) - std::clamp(format::minus(now(), monotonic), Nanos{0}, 60 * second);
  const auto seconds = static_cast<time_t>(moment / second);
  tm utc{};
  gmtime_r(&seconds, &utc);
  return text("{}-{:02}-{:02}T{:02}:{:02}:{:02}Z", utc.tm_year + 1900, utc.tm_mon + 1, utc.tm_mday,
              utc.tm_hour, utc.tm_min, utc.tm_sec);
}

// Turns records into lines of JSON.
class Lines {
 public:
  explicit Lines(Nanos origin) : origin_(origin) {}

  std::string& pending() { return json_.out; }

  void header(const Subject& subject, std::span<const SeriesRef> series) {
    begin_line("header").member("format", format::name).member("version", format::version);
    json_.member("ringside", RINGSIDE_VERSION).member("recorded", utc_time_at(origin_));
    members(subject);
    json_.member("origin", origin_).member("time_unit", "ns").key("series").begin_array();
    for (const SeriesRef& one : series) {
      if (id_of(one)) continue;
      json_.begin_object();
      declare(one);
      json_.end_object();
    }
    json_.end_array().key("fields").begin_object();
    describe<Subject>("subject");
    describe<Series>("series");
    format::for_each(format::lists,
                     [this]<typename Record>(const format::Field<Batch, std::vector<Record>>& list) {
                       describe<Record>(list.name);
                     });
    describe<Batch>("batch");
    json_.end_object();
    end_line();
  }

  template <typename Record>
  void line(std::string_view type, const Record& record) {
    begin_line(type);
    members(record);
    end_line();
  }

  void line(std::string_view type, const Reading& reading) {
    if (!reading.series) return;
    if (!id_of(reading.series)) {
      begin_line("series");
      declare(reading.series);
      end_line();
    }
    // The series says the same, but with these a query needs no join.
    begin_line(type).member("metric", reading.series->name);
    if (!reading.series->instance.empty()) json_.member("instance", reading.series->instance);
    members(reading);
    end_line();
  }

  void line(std::string_view type, std::span<const Submission> submissions) {
    begin_line(type);
    format::for_each(format::fields<Submission>, [&](const auto& field) {
      json_.key(field.name).begin_array();
      for (const Submission& submission : submissions) field_value(field, submission);
      json_.end_array();
    });
    end_line();
  }

  JsonWriter& begin_line(std::string_view type) { return json_.begin_object().member("type", type); }
  void end_line() { json_.end_object().end_line(); }

 private:
  std::optional<std::size_t> id_of(const SeriesRef& series) const {
    if (const auto found = ids_.find(series.get()); found != ids_.end()) return found->second;
    const auto equal = std::find_if(series_.begin(), series_.end(),
                                    [&series](const SeriesRef& other) { return *other == *series; });
    return equal == series_.end() ? std::nullopt : std::optional<std::size_t>(equal - series_.begin());
  }

  void declare(const SeriesRef& series) {
    json_.member("id", series_.size());
    members(*series);
    ids_.emplace(series.get(), series_.size());
    series_.push_back(series);
  }

  template <typename Record>
  void describe(std::string_view type) {
    json_.key(type).begin_object();
    format::for_each(format::fields<Record>,
                     [this](const auto& field) { json_.member(field.name, field.description); });
    json_.end_object();
  }

  template <typename Record>
  void members(const Record& record) {
    format::for_each(format::fields<Record>, [&](const auto& field) {
      json_.key(field.name);
      field_value(field, record);
    });
  }

  template <typename Record, typename Value>
  void field_value(const format::Field<Record, Value>& field, const Record& record) {
    const Value& value = record.*field.member;
    if constexpr (std::is_same_v<Value, Nanos>) {
      known(value) ? json_.value(format::minus(value, format::base_of(field.from, record, origin_)))
                   : json_.null();
    } else if constexpr (std::is_enum_v<Value>) {
      json_.value(format::names_of(value).at(static_cast<std::size_t>(value)));
    } else if constexpr (std::is_same_v<Value, std::string>) {
      json_.value_or_null(value);
    } else if constexpr (std::is_same_v<Value, SeriesRef>) {
      json_.value(id_of(value));
    } else if constexpr (requires { value.size(); }) {
      json_.begin_array();
      for (const auto& item : value) {
        json_.begin_object();
        members(item);
        json_.end_object();
      }
      json_.end_array();
    } else {
      json_.value(value);
    }
  }

  JsonWriter json_;
  Nanos origin_;
  std::vector<SeriesRef> series_;  // by id
  std::unordered_map<const Series*, std::size_t> ids_;
};

}  // namespace

struct CaptureWriter::State {
  NewFile file;
  Lines lines;
  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> zstd{ZSTD_createCCtx(), ZSTD_freeCCtx};
  std::string compressed;
};

CaptureWriter::CaptureWriter(const std::string& path, const Subject& subject, Nanos origin,
                             std::span<const SeriesRef> series)
    : state_(new State{create_file(path), Lines(origin)}) {
  if (!state_->zstd) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(state_->zstd.get(), ZSTD_c_compressionLevel, compression_level);
  ZSTD_CCtx_setParameter(state_->zstd.get(), ZSTD_c_checksumFlag, 1);
  state_->lines.header(subject, series);
  flush();
}

CaptureWriter::~CaptureWriter() = default;

const std::string& CaptureWriter::path() const { return state_->file.path; }

void CaptureWriter::add(const Batch& batch) {
  const auto write = [this](std::string_view type, const auto& record) {
    state_->lines.line(type, record);
    if (state_->lines.pending().size() >= flush_size) flush();
  };
  format::for_each(
      format::lists, [&]<typename Record>(const format::Field<Batch, std::vector<Record>>& list) {
        const std::span<const Record> records = batch.*list.member;
        if constexpr (std::is_same_v<Record, Submission>) {
          for (std::size_t first = 0; first < records.size(); first += submissions_per_line) {
            write(list.name, records.subspan(first, std::min(submissions_per_line, records.size() - first)));
          }
        } else {
          for (const Record& record : records) write(list.name, record);
        }
      });
  write("batch", batch);
}

void CaptureWriter::update(const Subject& subject) { state_->lines.line("subject", subject); }

void CaptureWriter::note(std::string_view remark) {
  state_->lines.begin_line("note").member("text", remark);
  state_->lines.end_line();
}

void CaptureWriter::flush() {
  std::string& pending = state_->lines.pending();
  if (pending.empty()) return;
  std::string& compressed = state_->compressed;
  compressed.resize(std::max(compressed.size(), ZSTD_compressBound(pending.size())));
  const std::size_t size = ZSTD_compress2(state_->zstd.get(), compressed.data(), compressed.size(),
                                          pending.data(), pending.size());
  if (ZSTD_isError(size))
    throw std::runtime_error(text("cannot compress {}: {}", path(), ZSTD_getErrorName(size)));
  pending.clear();
  for (std::size_t done = 0; done < size;) {
    const ssize_t count = write(state_->file.descriptor.get(), compressed.data() + done, size - done);
    if (const int error = errno; count < 0 && error != EINTR) {
      throw std::system_error(error, std::generic_category(), text("cannot write {}", path()));
    }
    done += std::max<ssize_t>(count, 0);
  }
}

void CaptureWriter::finish() {
  state_->lines.begin_line("end");
  state_->lines.end_line();
  flush();
}

}  // namespace ringside
