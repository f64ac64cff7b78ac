#include "capture/record/packed_batch.hpp"

#include <array>
#include <bit>
#include <utility>

#include "capture/fields.hpp"

// Every value becomes a number of seven bits a byte. A moment is stored as its distance from the one before.
namespace ringside {
namespace {

constexpr std::uint8_t more_follows = 0x80;

// Interleaves the signs, so that a small distance is a small number either way. 0 stands for unknown.
std::uint64_t fold(Nanos time) {
  return (static_cast<std::uint64_t>(time) << 1 ^ static_cast<std::uint64_t>(time >> 63)) + 1;
}
Nanos unfold(std::uint64_t code) { return static_cast<Nanos>((code - 1) >> 1 ^ (0 - ((code - 1) & 1))); }

class Packer {
 public:
  Packer(std::string& out, std::vector<SeriesRef>& series) : out_(out), series_(series) {}

  void finish() {
    spill();
    out_.shrink_to_fit();
  }

  template <typename Value>
  void put(const Value& value) {
    if constexpr (std::is_integral_v<Value> || std::is_enum_v<Value>) {
      number(static_cast<std::uint64_t>(value));
    } else {
      format::for_each(format::fields<Value>,
                       [&](const auto& field) { put(value.*field.member, field.from); });
    }
  }
  template <typename Record>
  void put(const std::vector<Record>& records) {
    number(records.size());
    for (const Record& record : records) put(record);
  }

 private:
  template <typename Value>
  void put(const Value& value, format::From /*from*/) {
    put(value);
  }
  void put(Nanos time, format::From from) {
    if (!known(time)) return number(0);
    number(fold(from == format::From::nothing ? time : format::minus(time, std::exchange(previous_, time))));
  }
  void put(double value) { number(std::bit_cast<std::uint64_t>(value)); }
  void put(const SeriesRef& series) { series_.push_back(series); }
  void put(const std::string& words) {
    number(words.size());
    spill();
    out_ += words;
  }
  template <typename Value>
  void put(const std::optional<Value>& maybe) {
    put(maybe.has_value());
    if (maybe) put(*maybe);
  }

  void number(std::uint64_t value) {
    constexpr std::size_t longest = 10;
    if (held_ + longest > buffer_.size()) spill();
    std::size_t held = held_;
    for (; value >= more_follows; value >>= 7) buffer_[held++] = static_cast<char>(value | more_follows);
    buffer_[held] = static_cast<char>(value);
    held_ = held + 1;
  }
  void spill() { out_.append(buffer_.data(), std::exchange(held_, 0)); }

  std::string& out_;
  std::vector<SeriesRef>& series_;
  std::array<char, 4096> buffer_;  // so that a usual batch takes one allocation of the exact size
  std::size_t held_ = 0;
  Nanos previous_ = 0;
};

class Unpacker {
 public:
  Unpacker(const std::string& bytes, const std::vector<SeriesRef>& series)
      : next_(bytes.data()), next_series_(series.data()) {}

  template <typename Value>
  void get(Value& value) {
    if constexpr (std::is_integral_v<Value> || std::is_enum_v<Value>) {
      value = static_cast<Value>(number());
    } else {
      format::for_each(format::fields<Value>,
                       [&](const auto& field) { get(value.*field.member, field.from); });
    }
  }
  template <typename Record>
  void get(std::vector<Record>& records) {
    records.resize(number());
    for (Record& record : records) get(record);
  }

 private:
  template <typename Value>
  void get(Value& value, format::From /*from*/) {
    get(value);
  }
  void get(Nanos& time, format::From from) {
    const std::uint64_t code = number();
    time = code == 0 ? unknown_time : unfold(code);
    if (code != 0 && from != format::From::nothing) time = previous_ = format::plus(previous_, time);
  }
  void get(double& value) { value = std::bit_cast<double>(number()); }
  void get(SeriesRef& series) { series = *next_series_++; }
  void get(std::string& words) {
    const std::size_t size = number();
    words.assign(next_, size);
    next_ += size;
  }
  template <typename Value>
  void get(std::optional<Value>& maybe) {
    maybe.reset();
    if (number() != 0) get(maybe.emplace());
  }

  std::uint64_t number() {
    std::uint64_t value = 0;
    for (int shift = 0;; shift += 7) {
      const auto byte = static_cast<std::uint8_t>(*next_++);
      value |= static_cast<std::uint64_t>(byte & ~more_follows) << shift;
      if (byte < more_follows) return value;
    }
  }

  const char* next_;
  const SeriesRef* next_series_;
  Nanos previous_ = 0;
};

template <typename AnyBatch, typename Visit>
void each_list_but_submissions(AnyBatch& batch, Visit visit) {
  format::for_each(format::lists,
                   [&]<typename Record>(const format::Field<Batch, std::vector<Record>>& list) {
                     if constexpr (!std::is_same_v<Record, Submission>) visit(batch.*list.member);
                   });
}

}  // namespace

std::size_t PackedBatch::memory() const {
  constexpr std::size_t overhead = 96;
  return sizeof(PackedBatch) + overhead + records.capacity() + submissions.capacity() +
         series.capacity() * sizeof(SeriesRef);
}

PackedRef pack(const Batch& batch) {
  auto packed = std::make_shared<PackedBatch>();
  packed->time = batch.time;
  packed->series.reserve(batch.readings.size());
  Packer records(packed->records, packed->series);
  records.put(batch);
  each_list_but_submissions(batch, [&records](const auto& list) { records.put(list); });
  records.finish();
  if (!batch.submissions.empty()) {
    Packer submissions(packed->submissions, packed->series);
    submissions.put(batch.submissions);
    submissions.finish();
  }
  return packed;
}

void unpack(const PackedBatch& packed, Batch& batch) {
  Unpacker records(packed.records, packed.series);
  records.get(batch);
  each_list_but_submissions(batch, [&records](auto& list) { records.get(list); });
  batch.submissions.clear();
  if (!packed.submissions.empty()) Unpacker(packed.submissions, packed.series).get(batch.submissions);
}

}  // namespace ringside
