#include "tests/support/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <csignal>
#include <system_error>

#include "sampler/base/text.hpp"
#include "tests/support/paths.hpp"

namespace ringside::test {
namespace {

Words merged_environment(const Environment& changes) {
  Words entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!changes.contains(std::string(split(*entry, '=')[0]))) entries.emplace_back(*entry);
  }
  for (const auto& [name, value] : changes) {
    if (value) entries.push_back(name + "=" + *value);
  }
  return entries;
}

std::vector<char*> pointers_to(const Words& words) {
  std::vector<char*> pointers;
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

Descriptor output_file() {
  Descriptor file(memfd_create("output", MFD_CLOEXEC));
  fcntl(file.get(), F_SETFL, O_APPEND);
  return file;
}

std::string content_of(const Descriptor& file) { return read_file(text("/proc/self/fd/{}", file.get())); }

}  // namespace

Process::Process(const Words& command, const Environment& environment)
    : out_(output_file()), err_(output_file()) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&files, out_.get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, err_.get(), STDERR_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t every_signal;
  sigfillset(&every_signal);
  posix_spawnattr_setsigdefault(&attributes, &every_signal);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
  const Words variables = merged_environment(environment);
  const int error = posix_spawnp(&pid_, command.at(0).c_str(), &files, &attributes,
                                 pointers_to(command).data(), pointers_to(variables).data());
  posix_spawn_file_actions_destroy(&files);
  posix_spawnattr_destroy(&attributes);
  if (error != 0) throw std::system_error(error, std::generic_category(), command[0]);
}

Process::~Process() {
  if (pid_ <= 0) return;
  kill(-pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

void Process::send_signal(int number) const {
  if (pid_ > 0) kill(pid_, number);
}

std::string Process::out() const { return content_of(out_); }
std::string Process::err() const { return content_of(err_); }

Outcome Process::wait(Nanos timeout) {
  if (pid_ <= 0) throw std::logic_error("the process was already waited for");
  const Descriptor handle(static_cast<int>(syscall(SYS_pidfd_open, pid_, 0)));
  pollfd ended{handle.get(), POLLIN, 0};
  const bool timed_out = poll(&ended, 1, static_cast<int>(timeout / millisecond)) == 0;
  if (timed_out) kill(-pid_, SIGKILL);
  int status = 0;
  waitpid(std::exchange(pid_, -1), &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), timed_out, out(), err()};
}

Outcome run(const Words& command, const Environment& environment, Nanos timeout) {
  return Process(command, environment).wait(timeout);
}

void sleep_for(Nanos time) {
  const timespec length = to_timespec(time);
  nanosleep(&length, nullptr);
}

bool eventually(const std::function<bool()>& condition, Nanos timeout) {
  for (const Nanos deadline = now() + timeout; now() < deadline; sleep_for(10 * millisecond)) {
    if (condition()) return true;
  }
  return condition();
}

}  // namespace ringside::test
