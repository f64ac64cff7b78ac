#pragma once

#include "capture/diagnosis/slow_frames.hpp"
#include "sampler/findings.hpp"

namespace ringside::diagnosis {

// Names what the game's own records show. `bound_by` is the verdict on the frames around.
Hitch explain(const SlowFrame& slow, const Threads& threads, Cause bound_by);

}  // namespace ringside::diagnosis
