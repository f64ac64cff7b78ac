#pragma once

#include <memory>
#include <string>

#include "sampler/snapshot.hpp"

namespace ringside {

struct CaptureRequest {
  std::string path;  // empty for a name by game and time in the recorder's folder
  Nanos delay = 0;
  Nanos duration = 0;  // 0 records until stopped
};

// Writes captures on a thread of its own, and keeps the last 30 s for the flight recorder. No call waits for
// the disk, and a failure only shows in status(). One thread makes all the calls.
class Recorder {
 public:
  // An empty `folder` means the default one.
  Recorder(std::string folder, bool keep_recent);
  ~Recorder();  // finishes the open capture

  void set_subject(const Subject& subject);
  void add(const std::shared_ptr<const Batch>& batch);

  void start(const CaptureRequest& request, Nanos time);
  void stop(Nanos time);
  void save_recent(const std::string& path, Nanos time);

  // Waits up to `timeout` for what was added to reach the file. For a game that is exiting.
  void flush(Nanos timeout);

  // The capture's while one is delayed or recording, and otherwise that of the latest capture or save.
  // Between stop() or save_recent() and the last byte reaching the file, the state is `idle`.
  RecordingStatus status() const;
  // That of the latest save_recent(), which status() hides while a capture is recording.
  RecordingStatus recent_status() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace ringside
