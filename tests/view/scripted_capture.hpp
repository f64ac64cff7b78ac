#pragma once

#include <map>
#include <string>

#include "capture/writer.hpp"
#include "tests/hud/scripted_game.hpp"

namespace ringside::test {

// Records `game`, with a stutter of the given length at each of the given times from the start.
inline void write_capture(const std::string& path, ScriptedGame game, Nanos duration,
                          const std::map<Nanos, Nanos>& stutters = {}) {
  const Nanos start = game.time();
  CaptureWriter writer(path, {.game = "Scripted %s", .gpu_name = "A GPU", .gpu_id = ScriptedGame::gpu},
                       start);
  while (game.time() < start + duration) {
    const auto stutter = stutters.find(game.time() - start);
    if (stutter != stutters.end()) game.stutter(stutter->second);
    Batch batch = game.next();
    if (game.time() == start + 2 * second) batch.marks = {{game.time(), "boss fight"}};
    writer.add(batch);
  }
  writer.finish();
}

}  // namespace ringside::test
