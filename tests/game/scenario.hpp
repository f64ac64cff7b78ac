#pragma once

#include "tests/game/scripted_clock.hpp"
#include "tests/game/window.hpp"

namespace ringside::test {

// Defines what `game NAME key=value...` plays. It fails by throwing.
#define SCENARIO(name)                                        \
  void play_##name(const Options& options);                   \
  const bool name##_added = add_scenario(#name, play_##name); \
  void play_##name([[maybe_unused]] const Options& options)

bool add_scenario(const char* name, void (*play)(const Options&));

// True for the first `frames` frames, or without that option until the game gets SIGUSR1.
bool playing(const Options& options, std::int64_t frame);

void expect(bool condition, std::string_view what);
void say(const std::string& line);

}  // namespace ringside::test
