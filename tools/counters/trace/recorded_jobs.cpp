#include "tools/counters/trace/recorded_jobs.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "sampler/base/descriptor.hpp"
#include "sampler/feed/wire.hpp"
#include "tools/counters/trace/job_tracker.hpp"
#include "tools/counters/trace/libraries.hpp"

namespace ringside::counters {
namespace {

constexpr Nanos step = 100 * millisecond, longest_trace = 24 * 3600 * second;
constexpr const char* damaged = "the trace is damaged or cut off. Record it again.";

// A trace with all its buffers, open for one pass.
class TraceFile {
 public:
  using Visit = std::function<void(const tep_record&)>;

  explicit TraceFile(const std::string& path) {
    tracecmd_set_loglevel(TEP_LOG_NONE);
    tep_set_loglevel(TEP_LOG_NONE);
    buffers_.push_back(tracecmd_open(path.c_str(), TRACECMD_FL_LOAD_NO_PLUGINS));
    if (buffers_[0] == nullptr) throw std::runtime_error(damaged);
    for (int i = 0; i < tracecmd_buffer_instances(buffers_[0]); ++i) {
      if (tracecmd_input* buffer = tracecmd_buffer_instance_handle(buffers_[0], i))
        buffers_.push_back(buffer);
    }
  }
  ~TraceFile() { std::for_each(buffers_.rbegin(), buffers_.rend(), tracecmd_close); }

  tep_handle* formats() const { return tracecmd_get_tep(buffers_[0]); }

  // No exception may cross the library.
  void for_each(const Visit& visit) {
    struct Pass {
      const Visit& visit;
      std::exception_ptr failure;
    } pass{visit};
    const auto call = [](tracecmd_input*, tep_record* record, int, void* data) {
      auto& own = *static_cast<Pass*>(data);
      try {
        own.visit(*record);
      } catch (...) {
        own.failure = std::current_exception();
      }
      return own.failure ? -1 : 0;
    };
    tracecmd_iterate_events_multi(buffers_.data(), static_cast<int>(buffers_.size()), call, &pass);
    if (pass.failure) std::rethrow_exception(pass.failure);
  }

 private:
  std::vector<tracecmd_input*> buffers_;
};

Bytes bytes_in(const tep_record& record) {
  return {static_cast<const std::uint8_t*>(record.data), static_cast<std::size_t>(std::max(record.size, 0))};
}

// A file has the formats of events that were not recorded too, so this goes by the records.
std::vector<EventDecoder> recorded_families(const std::string& path) {
  TraceFile file(path);
  if (tep_is_file_bigendian(file.formats())) throw std::runtime_error("big-endian traces are not supported.");
  std::vector<EventDecoder> decoders;
  for (const EventFamily family :
       {EventFamily::scheduler, EventFamily::old_scheduler, EventFamily::amdgpu, EventFamily::i915}) {
    decoders.emplace_back(file.formats(), family);
  }
  file.for_each([&](const tep_record& record) {
    for (EventDecoder& decoder : decoders) decoder.decode(bytes_in(record));
  });
  std::erase_if(decoders, [](const EventDecoder& decoder) { return !decoder.seen_detail(); });
  // amdgpu's events repeat the scheduler's.
  if (decoders.size() > 1 && decoders[1].family() == EventFamily::amdgpu)
    decoders.erase(decoders.begin() + 1);
  return decoders;
}

Jobs follow_jobs(const std::string& path, EventDecoder& decoder) {
  Jobs jobs{decoder.seen_detail().value_or(Detail::in_flight)};
  JobTracker tracker(decoder.family(), jobs.detail);
  Batch batch;
  Nanos first = unknown_time, latest = 0, advanced = 0;
  std::map<int, Nanos> latest_on_cpu;
  TraceFile(path).for_each([&](const tep_record& record) {
    const auto time = std::max(latest, static_cast<Nanos>(std::min<std::uint64_t>(record.ts, INT64_MAX / 2)));
    if (!known(first)) tracker.count_from(first = advanced = time);
    if (time - first > longest_trace)
      throw std::runtime_error("the trace spans over 24 hours, or is damaged.");
    // A CPU's first record follows whatever was overwritten, which only makes the trace begin later.
    if (const auto before = latest_on_cpu.find(record.cpu);
        record.missed_events != 0 && before != latest_on_cpu.end()) {
      tracker.lose(before->second, time);
      jobs.gaps.push_back({before->second, time});
    }
    latest_on_cpu[record.cpu] = latest = time;
    if (const auto event = decoder.decode(bytes_in(record))) tracker.add(time, *event);
    if (time - advanced < step) return;
    tracker.advance(advanced = time, batch);
    batch.windows.clear();
  });
  tracker.advance(latest, batch, true);
  jobs.rings = tracker.rings();
  jobs.finished = std::move(batch.submissions);
  std::erase_if(jobs.finished, [](const Submission& job) { return !known(job.finished); });
  return jobs;
}

template <typename Plain>
void plain_list(feed::Writer& wire, const std::vector<Plain>& items) {
  wire.number(items.size());
  for (const Plain& item : items) wire.number(item);
}

template <typename Plain>
void plain_list(feed::Reader& wire, std::vector<Plain>& items) {
  for (auto left = wire.next<std::size_t>(); left > 0; --left) items.push_back(wire.next<Plain>());
}

void result_fields(auto& wire, std::string& failure, std::vector<Jobs>& families) {
  constexpr std::size_t most = 1024;
  wire.words(failure, most);
  wire.list(families, most, [&](auto& jobs) {
    wire.choice(jobs.detail, Detail::full);
    wire.list(jobs.rings, most, [&](auto& ring) {
      for (auto* name : {&ring.device, &ring.engine_class, &ring.member}) wire.words(*name);
    });
    plain_list(wire, jobs.finished);
    plain_list(wire, jobs.gaps);
  });
}

[[noreturn]] void read_and_exit(const std::string& path, int out) {
  std::string failure;
  std::vector<Jobs> families;
  try {
    const auto seconds = static_cast<rlim_t>(10 + (std::filesystem::file_size(path) >> 20));
    const rlimit no_core{0, 0}, cpu{seconds, seconds};
    setrlimit(RLIMIT_CORE, &no_core);
    setrlimit(RLIMIT_CPU, &cpu);
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) dup2(open("/dev/null", O_WRONLY), stream);
    for (EventDecoder& decoder : recorded_families(path)) families.push_back(follow_jobs(path, decoder));
  } catch (const std::exception& error) {
    failure = error.what();
  }
  feed::Writer result;
  result_fields(result, failure, families);
  for (std::string_view rest = result.bytes; !rest.empty();) {
    const ssize_t written = write(out, rest.data(), rest.size());
    if (written < 0) _exit(1);
    rest.remove_prefix(written);
  }
  _exit(0);
}

}  // namespace

// libtracecmd trusts its input and crashes on a damaged file, so it runs in a process of its own.
std::vector<Jobs> recorded_jobs(const std::string& path) {
  int ends[2] = {-1, -1};
  const pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
  if (child == 0) read_and_exit(path, ends[1]);
  const Descriptor from_child(ends[0]);
  close(ends[1]);
  if (child < 0) throw std::runtime_error("cannot start a process to read it. Close some programs.");

  std::string bytes, part(1 << 16, 0);
  for (ssize_t size = 0; (size = read(from_child.get(), part.data(), part.size())) != 0;) {
    if (size < 0 && errno != EINTR) break;
    bytes.append(part, 0, std::max<ssize_t>(size, 0));
  }
  waitpid(child, nullptr, 0);
  if (bytes.empty()) throw std::runtime_error(damaged);
  std::string failure;
  std::vector<Jobs> families;
  feed::Reader result(bytes);
  result_fields(result, failure, families);
  if (!failure.empty()) throw std::runtime_error(failure);
  return families;
}

}  // namespace ringside::counters
