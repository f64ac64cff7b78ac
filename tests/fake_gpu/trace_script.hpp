#pragma once

#include <map>
#include <vector>

#include "tests/fake_gpu/trace_pages.hpp"

namespace ringside::test {

// Which kernel's tracepoints a script is written in.
enum class Kernel { scheduler, old_scheduler, amdgpu, i915, i915_without_low_level };

inline constexpr const char* fake_gpu_id = "0000:00:02.0";

// Tracepoint hits that repeat every 10 ms, with the formats that describe them.
class TraceScript {
 public:
  // Times are microseconds into the cycle. The job waits for a fence of its own, which signals at `ready`.
  struct Job {
    std::uint64_t context;
    bool on_copy_engine;
    int queued, ready, started, done;
  };

  explicit TraceScript(Kernel kernel);

  // Render: busy 60%, queued 0.15, runnable 0.55, running 0.8. Copy: 10%, 0.7, 0.05, 0.1.
  static TraceScript standard(Kernel kernel);

  void add(const Job& job);

  const std::map<std::string, std::string>& formats() const { return formats_; }  // by "system/event"
  const std::vector<ScriptedRecord>& records() const { return records_; }         // in order of time
  std::string trace_dat(int cycles) const;  // as trace-cmd would save it

 private:
  using Values = std::map<std::string, std::uint64_t>;
  struct Field {
    std::string type, name;
    unsigned offset, size;
  };

  void declare(const std::string& event, int id, const std::vector<Field>& fields);
  void hit(const std::string& event, int microseconds, const Values& values, const std::string& ring = {});

  std::map<std::string, std::pair<int, std::vector<Field>>> layouts_;
  std::map<std::string, std::string> formats_;
  std::vector<ScriptedRecord> records_;
};

}  // namespace ringside::test
