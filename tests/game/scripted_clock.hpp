#pragma once

// With GAME_SCRIPTED_CLOCK set, CLOCK_MONOTONIC stands still in the whole process, layer and driver included,
// and moves only when the main thread sleeps. Every time is then exact, however busy the machine is.
namespace ringside::test {

// Returns once Ringside's sampler has been through a whole round and the HUD is drawn. Does nothing on the
// real clock.
void let_sampler_catch_up();

}  // namespace ringside::test
