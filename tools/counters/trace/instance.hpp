#pragma once

#include <functional>
#include <memory>

#include "sampler/base/descriptor.hpp"
#include "tools/counters/trace/events.hpp"

struct kbuffer;
struct tracefs_instance;

namespace ringside::counters {

inline constexpr const char* tracefs_folder = "/sys/kernel/tracing";

using Formats = std::unique_ptr<tep_handle, void (*)(tep_handle*)>;

// The formats of those tracepoints that the kernel has. Throws if tracefs is out of reach.
Formats read_formats(const std::string& tracefs, std::span<const Tracepoint> tracepoints);

// A trace buffer of our own, which leaves other tracers alone. It is removed when this is destroyed or the
// process exits. If the process is killed the kernel stops it, and the next one removes it.
class TraceInstance {
 public:
  struct Handlers {
    std::function<void(Nanos time, Bytes record)> record;
    std::function<void(Nanos from, Nanos until)> loss;
  };

  // Enables those tracepoints that exist. Throws.
  TraceInstance(const std::string& tracefs, std::span<const Tracepoint> tracepoints);
  ~TraceInstance();
  TraceInstance(const TraceInstance&) = delete;
  TraceInstance& operator=(const TraceInstance&) = delete;

  // Hands over the new records of all CPUs in order of time, and returns the time up to which that is all.
  Nanos drain(const Handlers& handlers);

  // Happens at exit() by itself. No instance can be made afterwards.
  static void close_all();

 private:
  struct Cpu {
    Descriptor pages;
    Nanos complete_until = 0;
  };
  struct Record {
    Nanos time;
    Nanos lost_until;  // known for a loss, which has no bytes
    std::uint32_t offset, size;
  };

  void configure(const std::string& folder, std::span<const Tracepoint> tracepoints);
  void read_page(Cpu& cpu);
  void close();

  tracefs_instance* instance_ = nullptr;
  std::unique_ptr<kbuffer, void (*)(kbuffer*)> parser_;
  Descriptor stops_on_close_;
  std::vector<Cpu> cpus_;
  std::size_t page_size_ = 0;
  std::vector<std::uint8_t> page_, bytes_;
  std::vector<Record> records_;
  Nanos drained_until_ = 0;
};

}  // namespace ringside::counters
