#pragma once

namespace ringside::overlay {

void run_guarded(void (*call)(const void*), const void* argument);

// Makes calls into ImGui, and throws if one fails an assertion. The compiler took it that a failed assertion
// never throws, so ImGui's frames cannot be unwound and are jumped over: `calls` must own nothing.
template <typename Calls>
void guarded(const Calls& calls) {
  run_guarded([](const void* argument) { (*static_cast<const Calls*>(argument))(); }, &calls);
}

}  // namespace ringside::overlay
