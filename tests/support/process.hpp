#pragma once

#include <sys/types.h>

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sampler/base/clock.hpp"
#include "sampler/base/descriptor.hpp"

namespace ringside::test {

using Words = std::vector<std::string>;
// Changes to the test's own environment. No value removes the variable.
using Environment = std::map<std::string, std::optional<std::string>>;

struct Outcome {
  int exit_code = -1;  // 128 + the signal, if one ended it
  bool timed_out = false;
  std::string out, err;
};

// A child process with its output collected. It is killed, with its group, when this is destroyed.
class Process {
 public:
  explicit Process(const Words& command, const Environment& environment = {});
  ~Process();

  pid_t pid() const { return pid_; }
  void send_signal(int number) const;
  std::string out() const;  // so far
  std::string err() const;
  Outcome wait(Nanos timeout = 120 * second);

 private:
  Descriptor out_, err_;
  pid_t pid_ = -1;
};

Outcome run(const Words& command, const Environment& environment = {}, Nanos timeout = 120 * second);

void sleep_for(Nanos time);

// Polls until `condition` holds. Prefer this to a fixed sleep, which fails on a busy machine.
bool eventually(const std::function<bool()>& condition, Nanos timeout = 30 * second);

inline bool contains(std::string_view whole, std::string_view part) {
  return whole.find(part) != std::string_view::npos;
}

}  // namespace ringside::test
