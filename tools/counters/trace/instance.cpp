#include "tools/counters/trace/instance.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <csignal>
#include <mutex>
#include <stdexcept>

#include "sampler/base/text.hpp"
#include "sampler/sensors/host.hpp"
#include "tools/counters/trace/libraries.hpp"

namespace ringside::counters {
namespace {

constexpr std::string_view name_prefix = "ringside-";
// An event is stamped a little before it can be read.
constexpr Nanos commit_delay = 2 * millisecond;
// Bounds one drain, should events come faster than they can be read.
constexpr int most_pages = 1024;

// Tools exit without waiting for the threads that read their sensors.
struct Registry {
  std::recursive_mutex mutex;
  std::vector<TraceInstance*> instances;
  unsigned made = 0;
  bool exiting = false;
};
Registry& registry() {
  static auto* const shared = new Registry;
  return *shared;
}

std::runtime_error unreachable(int error) {
  if (error == ENOENT) return std::runtime_error(text("tracefs is not mounted at {}", tracefs_folder));
  if (error == EACCES || error == EPERM)
    return std::runtime_error("tracepoints need root or ringside-service");
  return std::runtime_error(text("cannot use tracefs: {}", std::strerror(error)));
}

// The kernel refuses to remove one that is still open, whichever PID namespace its owner is in.
void remove_orphans(const std::string& instances) {
  for (const std::string& name : Host().list(instances)) {
    if (!name.starts_with(name_prefix)) continue;
    const auto owner = leading_number(std::string_view(name).substr(name_prefix.size()));
    if (owner && kill(static_cast<pid_t>(*owner), 0) != 0 && errno == ESRCH) {
      rmdir(text("{}/{}", instances, name).c_str());
    }
  }
}

}  // namespace

Formats read_formats(const std::string& tracefs, std::span<const Tracepoint> tracepoints) {
  if (access((tracefs + "/events").c_str(), R_OK) != 0) throw unreachable(errno);
  const std::lock_guard lock(registry().mutex);  // the parser's state is global
  tep_set_loglevel(TEP_LOG_NONE);
  Formats formats(tep_alloc(), tep_free);
  for (const auto& [system, name] : tracepoints) {
    const FileText format = Host().read(text("{}/events/{}/{}/format", tracefs, system, name));
    if (format.error == EACCES) throw unreachable(format.error);
    if (format) tep_parse_event(formats.get(), format.content.data(), format.content.size(), system);
  }
  return formats;
}

TraceInstance::TraceInstance(const std::string& tracefs, std::span<const Tracepoint> tracepoints)
    : parser_(kbuffer_alloc(KBUFFER_LSIZE_SAME_AS_HOST, KBUFFER_ENDIAN_SAME_AS_HOST), kbuffer_free) {
  Registry& shared = registry();
  const std::lock_guard lock(shared.mutex);
  if (shared.exiting) throw std::runtime_error("the program is ending");
  if (shared.made++ == 0) std::atexit(close_all);
  remove_orphans(tracefs + "/instances");

  // libtracefs would mount tracefs by itself if it were asked to create the instance.
  const std::string name = text("{}{}-{}", name_prefix, getpid(), shared.made);
  const std::string folder = text("{}/instances/{}", tracefs, name);
  if (mkdir(folder.c_str(), 0700) != 0) throw unreachable(errno);
  try {
    instance_ = tracefs_instance_alloc(tracefs.c_str(), name.c_str());
    if (instance_ == nullptr) throw unreachable(errno);
    configure(folder, tracepoints);
  } catch (const std::exception&) {
    close();
    rmdir(folder.c_str());
    throw;
  }
  shared.instances.push_back(this);
}

void TraceInstance::configure(const std::string& folder, std::span<const Tracepoint> tracepoints) {
  const auto set = [this](const char* file, const char* value) {
    if (tracefs_instance_file_write(instance_, file, value) < 0) throw unreachable(errno);
  };
  const auto open_file = [this](const std::string& file, int mode) {
    return Descriptor(tracefs_instance_file_open(instance_, file.c_str(), mode | O_CLOEXEC));
  };
  set("tracing_on", "0");
  set("trace_clock", "mono");
  set("buffer_size_kb", "1024");
  set("options/disable_on_free", "1");
  stops_on_close_ = open_file("free_buffer", O_WRONLY);

  const Host host;
  page_size_ =
      1024 * leading_number(host.line(folder + "/buffer_subbuf_size_kb")).value_or(getpagesize() / 1024);
  for (const std::string& cpu : host.numbered(folder + "/per_cpu", "cpu")) {
    Descriptor pages = open_file(text("per_cpu/{}/trace_pipe_raw", cpu), O_RDONLY | O_NONBLOCK);
    if (pages) cpus_.push_back({std::move(pages)});
  }
  if (cpus_.empty()) throw unreachable(errno);
  for (const auto& [system, name] : tracepoints) {
    if (host.exists(text("{}/events/{}/{}", folder, system, name))) {
      set(text("events/{}/{}/enable", system, name).c_str(), "1");
    }
  }
  drained_until_ = now();
  set("tracing_on", "1");
}

TraceInstance::~TraceInstance() {
  const std::lock_guard lock(registry().mutex);
  close();
  std::erase(registry().instances, this);
}

void TraceInstance::close() {
  cpus_.clear();
  stops_on_close_ = {};
  if (instance_ == nullptr) return;
  tracefs_instance_destroy(instance_);
  tracefs_instance_free(std::exchange(instance_, nullptr));
}

void TraceInstance::close_all() {
  const std::lock_guard lock(registry().mutex);
  registry().exiting = true;
  for (TraceInstance* instance : registry().instances) instance->close();
}

void TraceInstance::read_page(Cpu& cpu) {
  if (kbuffer_load_subbuffer(parser_.get(), page_.data()) != 0) return;
  bool after_loss = kbuffer_missed_events(parser_.get()) != 0;
  unsigned long long stamp = 0;
  for (void* data = kbuffer_read_event(parser_.get(), &stamp); data != nullptr;
       data = kbuffer_next_event(parser_.get(), &stamp)) {
    const auto time = static_cast<Nanos>(stamp);
    if (std::exchange(after_loss, false)) records_.push_back({cpu.complete_until, time});
    const auto size = static_cast<std::uint32_t>(kbuffer_event_size(parser_.get()));
    records_.push_back({time, unknown_time, static_cast<std::uint32_t>(bytes_.size()), size});
    append(bytes_, {static_cast<const std::uint8_t*>(data), size});
    cpu.complete_until = time;
  }
}

Nanos TraceInstance::drain(const Handlers& handlers) {
  const Nanos until = std::max(now() - commit_delay, drained_until_);
  {
    const std::lock_guard lock(registry().mutex);
    page_.resize(page_size_);
    for (Cpu& cpu : cpus_) {
      cpu.complete_until = std::max(cpu.complete_until, drained_until_);
      for (int i = 0; i < most_pages && read(cpu.pages.get(), page_.data(), page_size_) > 0; ++i)
        read_page(cpu);
    }
  }
  std::stable_sort(records_.begin(), records_.end(), [](auto& a, auto& b) { return a.time < b.time; });

  std::vector<Record> later;
  std::vector<std::uint8_t> later_bytes;
  for (const Record& record : records_) {
    const Bytes bytes = Bytes(bytes_).subspan(record.offset, record.size);
    if (record.time > until) {
      later.push_back(
          {record.time, record.lost_until, static_cast<std::uint32_t>(later_bytes.size()), record.size});
      append(later_bytes, bytes);
    } else if (known(record.lost_until)) {
      handlers.loss(record.time, record.lost_until);
    } else {
      handlers.record(record.time, bytes);
    }
  }
  records_.assign(later.begin(), later.end());
  bytes_.assign(later_bytes.begin(), later_bytes.end());
  return drained_until_ = until;
}

}  // namespace ringside::counters
