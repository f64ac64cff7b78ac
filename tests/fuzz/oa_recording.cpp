// Links: ringside_tools
#include <stdexcept>

#include "tools/counters/oa/recording.hpp"

using namespace ringside;
using namespace ringside::counters;

namespace {

// IGT's library leaks each catalogue, so every input's reports are decoded with the same one.
const OaSelection* skylake() {
  static const auto selection = []() -> std::optional<OaSelection> {
    try {
      return select_metrics(std::make_shared<OaCatalogue>(assumed_facts(0x1912)), "RenderBasic", {});
    } catch (const std::runtime_error&) {
      return std::nullopt;
    }
  }();
  return selection ? &*selection : nullptr;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    parse_oa_recording({data, size});
    const OaSelection* selection = skylake();
    if (selection == nullptr) return 0;
    OaReplay replay(*selection, [&](Nanos, const OaStep& step) {
      for (const OaChoice& choice : selection->choices) selection->value(choice, step.counts);
    });
    replay.add({data, size});
  } catch (const std::runtime_error&) {
  }
  return 0;
}
