#include "layer/hooks/hooks.hpp"
#include "layer/hooks/state.hpp"

namespace ringside {
namespace {

class Stopwatch {
 public:
  Stopwatch(const Device& device, Call::Kind kind)
      : channel_(*device.channel), kind_(kind), begin_(device.measuring() ? now() : unknown_time) {}
  ~Stopwatch() {
    if (!known(begin_)) return;
    const Nanos end = now();
    if (end - begin_ < shortest_call) return;
    channel_.send(events::TimedCall{begin_, end, this_thread_id(), kind_, events::TimedCall::Role::other});
  }

 private:
  Channel& channel_;
  Call::Kind kind_;
  Nanos begin_;
};

// A hook that only times the call, whatever its arguments.
template <auto next, Call::Kind kind>
struct Timed;
template <typename Result, typename Handle, typename... Arguments,
          Result (*vk::DeviceCalls::*next)(Handle, Arguments...), Call::Kind kind>
struct Timed<next, kind> {
  static VKAPI_ATTR Result VKAPI_CALL hook(Handle handle, Arguments... arguments) {
    const Device& device = device_of(handle);
    const Stopwatch stopwatch(device, kind);
    return (device.vk.*next)(handle, arguments...);
  }
};

}  // namespace

// The calls in which a thread can lose a frame, so that a hitch can be traced to one.
Hooks slow_call_hooks() {
#define RINGSIDE_TIMED(name, kind) Hook("vk" #name, Timed<&vk::DeviceCalls::name, Call::Kind::kind>::hook)
  static const Hook hooks[] = {RINGSIDE_TIMED(CreateGraphicsPipelines, pipeline),
                               RINGSIDE_TIMED(CreateComputePipelines, pipeline),
                               RINGSIDE_TIMED(CreateRayTracingPipelinesKHR, pipeline),
                               RINGSIDE_TIMED(CreateShaderModule, pipeline),
                               RINGSIDE_TIMED(CreateShadersEXT, pipeline),
                               RINGSIDE_TIMED(AllocateMemory, allocation),
                               RINGSIDE_TIMED(FreeMemory, allocation),
                               RINGSIDE_TIMED(WaitForFences, gpu_wait),
                               RINGSIDE_TIMED(WaitSemaphores, gpu_wait),
                               RINGSIDE_TIMED(WaitSemaphoresKHR, gpu_wait),
                               RINGSIDE_TIMED(QueueWaitIdle, gpu_wait),
                               RINGSIDE_TIMED(DeviceWaitIdle, gpu_wait),
                               RINGSIDE_TIMED(GetQueryPoolResults, gpu_wait),
                               RINGSIDE_TIMED(WaitForPresentKHR, display_wait),
                               RINGSIDE_TIMED(WaitForPresent2KHR, display_wait)};
#undef RINGSIDE_TIMED
  return hooks;
}

}  // namespace ringside
