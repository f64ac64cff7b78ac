#pragma once

#include "sampler/queue_load.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/process.hpp"

namespace ringside::test {

enum class Driver { lavapipe, fake };

// A whole capture in memory.
struct Recording : Batch {
  Subject subject;
  bool cut_off = false;

  // Over the windows that lie between those times, counted from the queue's first window.
  QueueLoad load(std::string_view queue, Nanos from = 0, Nanos to = 3600 * second) const;
};
Recording read_recording(const std::string& path);

// The environment in which a Vulkan program loads the built layer, one driver and nothing of the user's.
// test_stack() chooses the architecture and the versions of lavapipe, validation and the loader.
class Rig {
 public:
  explicit Rig(Driver driver, const std::string& fake_gpu = {});  // see tests/fake_driver/driver.hpp

  Rig& settings(const std::string& config);
  Rig& capture();
  Rig& validation();                      // below Ringside, with synchronisation checks; prints to stdout
  Rig& shim(const std::string& options);  // see tests/shim/shim.hpp
  Rig& scripted_clock();
  Rig& without_ringside();

  static std::string test_program(const std::string& name);  // of the stack's architecture
  // Runs tests/game with a scenario's name and options, such as "frames frames=100".
  static Words game(const std::string& script);
  Outcome play(const std::string& script) const { return run(game(script), environment); }
  Outcome ctl(Words arguments) const;

  std::string capture_path() const { return folder / "capture.jsonl.zst"; }
  Recording recording() const { return read_recording(capture_path()); }

  TempFolder folder;
  Environment environment;

 private:
  void put_below(const std::string& layer, const fs::path& manifests);
};

// Requires a normal exit with no complaint from Ringside, the driver or the validation layer.
void check_clean(const Outcome& outcome);

}  // namespace ringside::test
