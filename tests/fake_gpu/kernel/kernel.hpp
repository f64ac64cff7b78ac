#pragma once

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <string>

// The fake is steered by files in /sys/fake, which the test writes.
namespace ringside::fake {

std::string setting(const std::string& name);  // empty if the file is missing
bool take_request(const std::string& name);    // removes the file
void note(const std::string& line);            // appends to the file "log"

// Makes read() on the descriptor call `reader`, until it is closed. Returns the descriptor.
using Reader = std::function<ssize_t(char* buffer, std::size_t size)>;
int serve_reads(int descriptor, Reader reader);

int fail(int error);

int i915_ioctl(unsigned long request, void* argument);
long open_perf_event(const void* attributes, int leader);
int open_trace_pipe(int descriptor, int cpu);

}  // namespace ringside::fake

// For the fake xe driver too.
extern "C" {
[[gnu::visibility("default")]] int fake_add_oa_config(const char* guid, unsigned registers);
[[gnu::visibility("default")]] int fake_open_oa_stream(std::uint64_t config, unsigned exponent,
                                                       unsigned report_size, int bare);
[[gnu::visibility("default")]] std::uint64_t fake_gpu_ticks(std::int64_t time);
}
