#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "sampler/base/descriptor.hpp"
#include "sampler/records.hpp"

namespace ringside {

inline constexpr std::string_view capture_extension = ".jsonl.zst";

// "vkcube-2027-01-02-140742.jsonl.zst", in local time. Whatever the game is called, it is one file name.
std::string default_capture_name(std::string_view game);

struct NewFile {
  Descriptor descriptor;
  std::string path;
};
// Makes missing folders and overwrites nothing: if `path` is taken, the name gets a number. A pipe or a
// device is opened as it is. Throws an error that names the path and the cause.
NewFile create_file(const std::string& path);

// Writes a capture on the calling thread. Every call throws if the file cannot be written.
class CaptureWriter {
 public:
  // Opens `path` by create_file(). The file counts time from `origin`. `series` are described in the header;
  // others are when they first appear.
  CaptureWriter(const std::string& path, const Subject& subject, Nanos origin,
                std::span<const SeriesRef> series = {});
  ~CaptureWriter();

  const std::string& path() const;  // the one that it got

  void add(const Batch& batch);
  void update(const Subject& subject);
  void note(std::string_view remark);  // reports show it

  // What was added so far survives a crash.
  void flush();
  // A file that was not finished is read as cut off.
  void finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace ringside
