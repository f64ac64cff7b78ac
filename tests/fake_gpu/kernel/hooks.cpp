// Each hook has its own name and an assembler label, to stay clear of the C library's declarations.
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <utility>

#include "tests/fake_gpu/kernel/kernel.hpp"

#define HOOK(symbol, result, ...)                                                    \
  [[gnu::visibility("default")]] result hook_##symbol(__VA_ARGS__) __asm__(#symbol); \
  result hook_##symbol(__VA_ARGS__)
#define NEXT(symbol)                                                                                \
  [] {                                                                                              \
    static const auto next = reinterpret_cast<decltype(&hook_##symbol)>(dlsym(RTLD_NEXT, #symbol)); \
    return next;                                                                                    \
  }()

namespace ringside::fake {
namespace {

constexpr std::string_view instances = "/sys/kernel/tracing/instances/";
std::array<std::atomic<Reader*>, 1024> readers;
thread_local bool in_hook = false;

std::atomic<Reader*>* reader_of(int descriptor) {
  return descriptor >= 0 && descriptor < static_cast<int>(readers.size()) ? &readers[descriptor] : nullptr;
}

int opened(std::string_view path, int descriptor) {
  if (descriptor < 0 || !path.starts_with(instances) || !path.ends_with("/trace_pipe_raw")) return descriptor;
  return open_trace_pipe(descriptor, path[path.rfind('/') - 1] - '0');
}

}  // namespace

std::string setting(const std::string& name) {
  std::string content;
  std::getline(std::ifstream("/sys/fake/" + name), content, '\0');
  return content;
}

bool take_request(const std::string& name) { return unlink(("/sys/fake/" + name).c_str()) == 0; }

void note(const std::string& line) { std::ofstream("/sys/fake/log", std::ios::app) << line << '\n'; }

int serve_reads(int descriptor, Reader reader) {
  delete readers.at(descriptor).exchange(new Reader(std::move(reader)));
  return descriptor;
}

int fail(int error) {
  errno = error;
  return -1;
}

HOOK(read, ssize_t, int descriptor, void* buffer, std::size_t size) {
  Reader* reader = reader_of(descriptor) != nullptr ? reader_of(descriptor)->load() : nullptr;
  return reader != nullptr ? (*reader)(static_cast<char*>(buffer), size)
                           : NEXT(read)(descriptor, buffer, size);
}
HOOK(__read_chk, ssize_t, int descriptor, void* buffer, std::size_t size, std::size_t) {
  return hook_read(descriptor, buffer, size);
}

HOOK(close, int, int descriptor) {
  if (auto* slot = reader_of(descriptor)) delete slot->exchange(nullptr);
  return NEXT(close)(descriptor);
}

HOOK(open64, int, const char* path, int flags, mode_t mode) {
  return opened(path, NEXT(open64)(path, flags, mode));
}
HOOK(open, int, const char* path, int flags, mode_t mode) { return hook_open64(path, flags, mode); }
HOOK(__open64_2, int, const char* path, int flags) { return hook_open64(path, flags, 0); }
HOOK(__open_2, int, const char* path, int flags) { return hook_open64(path, flags, 0); }

HOOK(ioctl, int, int descriptor, unsigned long request, void* argument) {
  return _IOC_TYPE(request) == 'd' ? i915_ioctl(request, argument)
                                   : NEXT(ioctl)(descriptor, request, argument);
}

HOOK(syscall, long, long number, long a, long b, long c, long d, long e, long f) {
  if (number == SYS_perf_event_open) return open_perf_event(reinterpret_cast<void*>(a), static_cast<int>(d));
  return NEXT(syscall)(number, a, b, c, d, e, f);
}

// tracefs fills a new instance with files, and removes them with it.
HOOK(mkdir, int, const char* path, mode_t mode) {
  if (std::string_view(path).starts_with(instances) && getenv("FAKE_UNPRIVILEGED") != nullptr)
    return fail(EACCES);
  const int result = NEXT(mkdir)(path, mode);
  if (result != 0 || !std::string_view(path).starts_with(instances) || std::exchange(in_hook, true))
    return result;
  std::filesystem::copy("/sys/fake/instance", path, std::filesystem::copy_options::recursive);
  in_hook = false;
  return 0;
}
HOOK(rmdir, int, const char* path) {
  if (!std::string_view(path).starts_with(instances) || std::exchange(in_hook, true))
    return NEXT(rmdir)(path);
  std::filesystem::remove_all(path);
  in_hook = false;
  return 0;
}

}  // namespace ringside::fake
