// Plays the file "script" over and over, in step with the clock.
#include <fstream>
#include <vector>

#include "sampler/base/clock.hpp"
#include "tests/fake_gpu/kernel/kernel.hpp"
#include "tests/fake_gpu/trace_pages.hpp"

namespace ringside::fake {

int open_trace_pipe(int descriptor, int cpu) {
  using test::ScriptedRecord;
  std::vector<ScriptedRecord> script;
  std::ifstream file("/sys/fake/script", std::ios::binary);
  for (ScriptedRecord record; file.read(reinterpret_cast<char*>(&record), sizeof record);) {
    if (record.cpu == cpu) script.push_back(record);
  }
  const auto length = static_cast<std::int64_t>(script.size());
  return serve_reads(
      descriptor, [=, next = now() / ScriptedRecord::cycle * length](char* buffer, std::size_t size) mutable {
        if (size != test::TracePage::size) return ssize_t{fail(EINVAL)};
        const Nanos time = now();
        const auto upcoming = [&] { return script[next % length].in_cycle(next / length); };
        // What is lost has happened by now, and ends in the middle of a cycle.
        const bool lost = length > 0 && cpu == 0 && upcoming().time < time - 3 * ScriptedRecord::cycle &&
                          take_request("lose_events");
        if (lost) next += length + length / 2;
        test::TracePage page(lost);
        while (length > 0 && upcoming().time <= time && page.add(upcoming())) ++next;
        return page.empty() ? fail(EAGAIN) : static_cast<ssize_t>(page.bytes().copy(buffer, size));
      });
}

}  // namespace ringside::fake
