#pragma once

#include <stdexcept>

#include "capture/read/importer.hpp"
#include "sampler/base/text.hpp"

namespace ringside {

// Lays a log's frame times end to end and hands them over in batches.
class FrameFeed {
 public:
  explicit FrameFeed(Import& import) : import_(import) {}

  Nanos time() const { return batch_.time; }  // when the latest frame ended
  std::uint64_t count() const { return count_; }
  void skip_to(Nanos time) { batch_.time = std::max(batch_.time, time); }

  // The frame is the caller's to fill in until the next call.
  Frame& add(Nanos duration) {
    if (batch_.frames.size() == batch_size) flush();
    if (time() + duration > longest_run)
      throw std::runtime_error("its frames add up to more than a year. Check the frame time column.");
    batch_.frames.push_back({.index = count_++, .begin = time(), .end = time() + duration});
    batch_.time += duration;
    return batch_.frames.back();
  }
  void add(Reading reading) { batch_.readings.push_back(std::move(reading)); }

  void finish(std::uint64_t rows_without_time) {
    if (count_ == 0) throw std::runtime_error("it has column names but no frames. Log a longer run.");
    flush();
    if (rows_without_time > 0)
      import_.info.notes.push_back(text("Rows left out for having no frame time: {}.", rows_without_time));
  }

 private:
  static constexpr std::size_t batch_size = 32;
  static constexpr Nanos longest_run = second * 3600 * 24 * 366;

  void flush() {
    import_.add(batch_);
    batch_.frames.clear();
    batch_.readings.clear();
  }

  Import& import_;
  Batch batch_;
  std::uint64_t count_ = 0;
};

}  // namespace ringside
