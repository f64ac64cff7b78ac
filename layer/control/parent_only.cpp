#include "layer/control/parent_only.hpp"

#include <pthread.h>
#include <unistd.h>

namespace ringside::control {
namespace {

// Each holds a descriptor plus 1, or 0. There is no lock, because a child could inherit it held.
std::atomic<int> slots[64];

void close_in_child() {
  for (auto& slot : slots) {
    if (const int held = slot.exchange(0); held != 0) close(held - 1);
  }
}

}  // namespace

ParentOnly::ParentOnly(int descriptor) {
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, close_in_child);
  for (auto& slot : slots) {
    if (int vacant = 0; slot.compare_exchange_strong(vacant, descriptor + 1)) {
      slot_ = &slot;
      return;
    }
  }
}

ParentOnly::~ParentOnly() {
  if (slot_ != nullptr) slot_->store(0);
}

}  // namespace ringside::control
