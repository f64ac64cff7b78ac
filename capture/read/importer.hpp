#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "capture/read/input.hpp"
#include "sampler/records.hpp"

namespace ringside {

// Takes what a file holds, as it is read.
struct Consumer {
  std::function<void(const Subject&)> begin;  // once, before the first batch; optional
  std::function<void(const Batch&)> add;
  bool needs_submissions = true;  // if not, an importer may leave them out
};

// What is known of a file once it has been read.
struct FileInfo {
  std::string format;              // the importer's name
  bool is_native = false;          // Ringside recorded it, and so counted what it dropped
  Subject subject;                 // the latest, if it changed on the way
  std::string recorded;            // when, in ISO 8601; empty if unknown
  bool cut_off = false;            // it ended early, and was read up to there
  std::vector<std::string> notes;  // sentences that whoever reads the results should see
};

// Where an importer puts what it reads.
class Import {
 public:
  explicit Import(const Consumer& consumer) : consumer_(consumer) {}

  FileInfo info;  // fill in the subject before the first batch

  bool needs_submissions() const { return consumer_.needs_submissions; }
  // Hand over a batch every few hundred records at most, so that memory does not grow with the file.
  void add(const Batch& batch);
  // Calls Consumer::begin unless that has been done.
  void begin();

 private:
  const Consumer& consumer_;
  bool begun_ = false;
};

// One file format.
struct Importer {
  static constexpr std::size_t head_size = 16 << 10;

  std::string_view name;  // "MangoHud log"
  bool (*recognises)(std::string_view head);
  // Reads from the first byte. Throws std::runtime_error with the cause; the file's name is put before it.
  void (*read)(Input& input, Import& import);
};

}  // namespace ringside
