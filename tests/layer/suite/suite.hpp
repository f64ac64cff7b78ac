#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <csignal>

#include "sampler/base/text.hpp"
#include "tests/layer/rig.hpp"
#include "tests/support/skip.hpp"

namespace ringside::test {

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
inline constexpr bool sanitized = true;
#else
inline constexpr bool sanitized = false;
#endif

// `ringside` is built only as a 64-bit program.
inline bool lacks_command() { return test_stack() == "i386"; }

// A game that plays until it is told to stop.
class LiveGame : public Process {
 public:
  LiveGame(const Rig& rig, const std::string& script) : Process(Rig::game(script), rig.environment) {}

  void stop_cleanly() {
    send_signal(SIGUSR1);
    check_clean(wait());
  }
};

// What reached the driver, as the shim logs it.
struct CallLog {
  explicit CallLog(const Rig& rig) {
    const std::string all = read_file(rig.folder / "log");
    for (const auto line : split(all, '\n')) lines.emplace_back(line);
  }

  static Rig& keep(Rig& rig, const std::string& more = {}) {
    return rig.shim("log=" + rig.folder / "log" + " " + more);
  }

  Words with(std::string_view start, std::string_view part = {}) const {
    Words found;
    std::copy_if(lines.begin(), lines.end(), std::back_inserter(found),
                 [&](const std::string& line) { return line.starts_with(start) && contains(line, part); });
    return found;
  }
  Words paintings() const { return with("ours QueueSubmit", "signals ours"); }

  Words lines;
};

}  // namespace ringside::test
