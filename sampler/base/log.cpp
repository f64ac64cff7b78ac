#define FMT_HEADER_ONLY
#define SPDLOG_FMT_EXTERNAL
#include "sampler/base/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/base_sink.h>
#include <unistd.h>

#include <cstdlib>
#include <mutex>
#include <set>
#include <string>

#include "sampler/base/text.hpp"

namespace ringside::log {
namespace {

// Writes to the descriptor: stdio's lock and buffer belong to the game.
class StderrSink final : public spdlog::sinks::base_sink<std::mutex> {
  static constexpr std::size_t most_warnings = 200;

  void sink_it_(const spdlog::details::log_msg& message) override {
    const std::string line =
        "ringside: " + printable({message.payload.data(), message.payload.size()}) + "\n";
    const bool warning = message.level == spdlog::level::warn;
    if (warning && (shown_.size() >= most_warnings || !shown_.insert(line).second)) return;
    [[maybe_unused]] const auto written = write(STDERR_FILENO, line.data(), line.size());
  }
  void flush_() override {}

  std::set<std::string> shown_;
};

void write_line(spdlog::level::level_enum level, std::string_view message) noexcept {
  try {
    // Never destroyed: our threads may still log while the game exits.
    static auto* const logger = [] {
      auto* made = new spdlog::logger("ringside", std::make_shared<StderrSink>());
      const char* verbose = std::getenv("RINGSIDE_DEBUG");
      if (verbose != nullptr && std::string_view(verbose) == "1") made->set_level(spdlog::level::debug);
      return made;
    }();
    logger->log(level, spdlog::string_view_t(message.data(), message.size()));
  } catch (...) {
    return;  // With no memory left there is no way to say so.
  }
}

}  // namespace

void warn(std::string_view message) noexcept { write_line(spdlog::level::warn, message); }
void debug(std::string_view message) noexcept { write_line(spdlog::level::debug, message); }

}  // namespace ringside::log
