#include "tools/stats/job_recorder.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include <algorithm>
#include <stdexcept>
#include <system_error>

#include "capture/writer.hpp"
#include "sampler/base/text.hpp"
#include "tools/counters/trace/instance.hpp"
#include "tools/monitor/monitor.hpp"
#include "tools/monitor/signals.hpp"

namespace ringside::tools {
namespace {

constexpr std::string_view ready = "ready";

// Lets go of the shell's terminal, folder and pipes, any of which would keep something waiting.
void leave_shell(std::initializer_list<int> kept) {
  setsid();
  prctl(PR_SET_NAME, "ringside-stats");
  if (chdir("/") != 0) throw std::system_error(errno, std::generic_category(), "chdir");
  for (const std::string& name : Host().list("/proc/self/fd")) {
    const auto descriptor = static_cast<int>(leading_number(name).value_or(0));
    if (std::find(kept.begin(), kept.end(), descriptor) == kept.end()) close(descriptor);
  }
  // Each open takes the lowest free number.
  for (int opened = 0; opened >= 0 && opened < STDERR_FILENO;) opened = open("/dev/null", O_RDWR);
}

bool was_deleted(const Descriptor& file) {
  struct stat status {};
  return fstat(file.get(), &status) == 0 && status.st_nlink == 0;
}

void tell(Descriptor& parent, std::string_view message) {
  std::signal(SIGPIPE, SIG_IGN);
  if (parent && write(parent.get(), message.data(), message.size()) < 0) return;
  parent = Descriptor();
}

void record(const Job& job, const std::string& root, Nanos period, const Descriptor& control,
            Descriptor& parent) {
  Signals signals;
  std::vector<std::string> ids;
  ids.reserve(job.gpus.size());
  for (const JobGpu& gpu : job.gpus) ids.push_back(gpu.id);
  Subject subject{.game = job.id};
  if (job.gpus.size() == 1) {
    subject.gpu_name = job.gpus.front().name;
    subject.gpu_id = job.gpus.front().id;
  }
  CaptureWriter capture(job.capture_path(), subject, now());
  const auto host = std::make_shared<Host>(root);
  Monitor monitor(host, ids);
  capture.add(monitor.latest_batch());
  capture.flush();
  tell(parent, ready);

  Nanos tick = now() + period;
  for (bool last = false; !last;) {
    const Signals::Event event = signals.wait(tick, control.get());
    if (event == Signals::Event::resize) continue;
    last = event != Signals::Event::deadline || was_deleted(control);
    capture.add(monitor.refresh());
    capture.flush();
    tick = std::max(tick + period, now() + period / 2);
  }
  capture.finish();
}

}  // namespace

void start_job(Job job, const std::string& root, Nanos period) {
  const std::string absolute_root = root.empty() ? "" : std::filesystem::absolute(root).string();
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
  const Descriptor from_child(ends[0]);
  Descriptor to_parent(ends[1]);
  const Descriptor control = create_job(job);

  if (fork() == 0) {
    try {
      leave_shell({control.get(), to_parent.get()});
      record(job, absolute_root, period, control, to_parent);
    } catch (const std::exception& error) {
      tell(to_parent, error.what());
    }
    // Closed here, because the exit itself can wait for a sensor.
    close(control.get());
    counters::TraceInstance::close_all();
    _exit(0);
  }

  to_parent = Descriptor();
  std::string answer(1024, '\0');
  answer.resize(
      static_cast<std::size_t>(std::max<ssize_t>(read(from_child.get(), answer.data(), answer.size()), 0)));
  if (answer == ready) return;
  std::filesystem::remove_all(job.folder);
  throw std::runtime_error(answer.empty() ? "the recorder could not be started. Try again." : answer);
}

}  // namespace ringside::tools
