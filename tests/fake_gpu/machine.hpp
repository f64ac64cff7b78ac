#pragma once

#include <memory>

#include "tests/fake_gpu/trace_script.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/process.hpp"

namespace ringside::test {

// A machine with one GPU at `fake_gpu_id`, on which unmodified programs can run. They never see the real
// /sys.
class ScriptedMachine {
 public:
  explicit ScriptedMachine(const std::string& driver = "i915", unsigned device_id = 0x1912);

  struct Event {
    std::string name, terms;  // as sysfs lists it
    std::uint64_t config = 0, per_second = 0, per_read = 0;
    std::string scale;
  };
  // An event without a name is not listed. `formats` are such as {"event", "config:0-7"}.
  void add_pmu(const std::string& name, const std::vector<Event>& events,
               const std::map<std::string, std::string>& formats = {});
  // Render: busy 60%, queued 0.15, runnable 0.55, running 0.8. Copy: 10%, 0.7, 0.05, 0.1.
  void add_pmu_with_depths();
  void play(const TraceScript& script);

  const fs::path& root() const { return folder_.path(); }
  std::string socket() const { return folder_ / "service.sock"; }
  void request(const std::string& what) const;  // "overflow" or "lose_events", once
  std::string log() const;
  bool oa_unit_is_open() const;
  std::size_t trace_instances() const;

  Words wrap(const Words& command) const;
  std::unique_ptr<Process> start_service() const;  // returns once it listens

 private:
  void write(const std::string& path, std::string_view content) const;

  TempFolder folder_;
  bool is_xe_;
  unsigned pmu_type_ = 100;
  std::string rates_;
};

std::string service_program();

// Each says so if the test must be skipped.
bool lacks_bubblewrap();
bool lacks_i915_library();
bool lacks_debian_13();

// Runs the command on Debian 13's C library, with its IGT libraries.
Words on_debian_13(const Words& command);
fs::path debian_13();

}  // namespace ringside::test
