#include "overlay/imgui_guard.hpp"

#include <csetjmp>
#include <stdexcept>

#include "sampler/base/text.hpp"

namespace ringside::overlay {
namespace {

struct Guard {
  std::jmp_buf* way_out;
  const char *assertion, *file;
  unsigned line;
};
thread_local Guard guard;

// Puts the outer guard back however the call ends.
struct Nesting {
  std::jmp_buf* const outer = guard.way_out;
  ~Nesting() { guard.way_out = outer; }
};

}  // namespace

void run_guarded(void (*call)(const void*), const void* argument) {
  const Nesting nesting;
  std::jmp_buf way_out;
  if (setjmp(way_out) != 0) {
    throw std::runtime_error(
        text("ImGui failed a check at {}:{}: {}", guard.file, guard.line, guard.assertion));
  }
  guard.way_out = &way_out;
  call(argument);
}

}  // namespace ringside::overlay

extern "C" {

[[noreturn]] void __real___assert_fail(const char*, const char*, unsigned, const char*);

// The linker sends here the assertions of everything that is linked with us, and none of the game's.
[[noreturn]] void __wrap___assert_fail(const char* assertion, const char* file, unsigned line,
                                       const char* function) {
  auto& guard = ringside::overlay::guard;
  if (guard.way_out == nullptr) __real___assert_fail(assertion, file, line, function);
  guard = {guard.way_out, assertion, file, line};
  std::longjmp(*guard.way_out, 1);
}
}
