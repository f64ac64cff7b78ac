// A GPU that runs at 1 GHz and is busy 75% of the time.
#include <fcntl.h>
#include <i915_drm.h>
#include <sys/file.h>
#include <sys/timerfd.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <memory>
#include <vector>

#include "sampler/base/clock.hpp"
#include "sampler/base/descriptor.hpp"
#include "tests/fake_gpu/kernel/kernel.hpp"

namespace ringside::fake {
namespace {

constexpr std::uint64_t config_id = 7, streamer_hz = 12'000'000, context = 0x2a;
constexpr const char* metrics_folder = "/sys/class/drm/card0/metrics/";

int device_id() { return std::stoi(setting("device"), nullptr, 16); }
// DG2's reports count at twice the rate of its command streamer.
int report_speed() { return device_id() >> 8 == 0x56 ? 2 : 1; }

void write_report(char* report, unsigned size, std::uint64_t ticks, int speed) {
  const std::uint64_t clock = ticks * 250 / 3 / speed, busy = clock / 4 * 3;
  std::uint64_t wide[72] = {1U << 19 | 1U << 16, ticks, context, clock};
  if (size != 256) {
    std::fill(wide + 4, wide + 68, busy);
    std::memcpy(report, wide, size);
    return;
  }
  std::uint32_t words[64] = {};
  std::copy(wide, wide + 4, words);
  for (unsigned counter = 0; counter < 32; ++counter) {
    // On Skylake's 24 EUs, A7 makes them 50% active and A8 25% stalled.
    const std::uint64_t count = counter == 7 ? clock * 12 : counter == 8 ? clock * 6 : busy;
    words[4 + counter] = static_cast<std::uint32_t>(count);
    reinterpret_cast<std::uint8_t*>(words)[160 + counter] = static_cast<std::uint8_t>(count >> 32);
  }
  std::fill(words + 48, words + 56, static_cast<std::uint32_t>(clock / 5));
  std::fill(words + 56, words + 64, static_cast<std::uint32_t>(clock / 50));
  std::memcpy(report, words, size);
}

struct Stream {
  Descriptor unit;  // locked while the stream is open
  int timer, speed;
  std::uint64_t step, next;
  unsigned report_size;
  bool bare;

  ssize_t read(char* buffer, std::size_t size) {
    const itimerspec soon{.it_value = to_timespec(5 * millisecond)};
    timerfd_settime(timer, 0, &soon, nullptr);
    const std::size_t header_size = bare ? 0 : sizeof(drm_i915_perf_record_header);
    const auto put_header = [&](char* at, std::uint32_t type, std::size_t payload) {
      const drm_i915_perf_record_header header{type, 0, static_cast<std::uint16_t>(header_size + payload)};
      std::memcpy(at, &header, header_size);
    };
    if (take_request("overflow")) {
      next += 20 * step;
      put_header(buffer, DRM_I915_PERF_RECORD_OA_BUFFER_LOST, 0);
      return bare ? fail(EIO) : static_cast<ssize_t>(header_size);
    }
    std::size_t used = 0;
    for (const std::uint64_t ticks = fake_gpu_ticks(now()) * speed;
         next <= ticks && used + header_size + report_size <= size; next += step) {
      put_header(buffer + used, DRM_I915_PERF_RECORD_SAMPLE, report_size);
      write_report(buffer + used + header_size, report_size, next, speed);
      used += header_size + report_size;
    }
    return used > 0 ? static_cast<ssize_t>(used) : fail(EAGAIN);
  }
};

int answer_topology(drm_i915_query_item& item) {
  const std::uint8_t masks[] = {0x01, 0x07, 0xff, 0xff, 0xff};
  const drm_i915_query_topology_info header{0, 1, 3, 8, 1, 1, 2, 1};
  if (item.query_id != DRM_I915_QUERY_TOPOLOGY_INFO) return item.length = -EINVAL, 0;
  if (std::exchange(item.length, sizeof header + sizeof masks) == 0) return 0;
  std::memcpy(reinterpret_cast<char*>(item.data_ptr), &header, sizeof header);
  std::memcpy(reinterpret_cast<char*>(item.data_ptr) + sizeof header, masks, sizeof masks);
  return 0;
}

int answer_parameter(const drm_i915_getparam& request) {
  const std::pair<int, int> parameters[] = {{I915_PARAM_CHIPSET_ID, device_id()},
                                            {I915_PARAM_REVISION, 7},
                                            {I915_PARAM_PERF_REVISION, 4},
                                            {I915_PARAM_CS_TIMESTAMP_FREQUENCY, streamer_hz},
                                            {57, streamer_hz * report_speed()}};
  for (const auto& [id, value] : parameters) {
    if (id == request.param) return *request.value = value, 0;
  }
  return fail(EINVAL);
}

int open_stream(const drm_i915_perf_open_param& request) {
  std::uint64_t properties[16] = {};
  const auto* pairs = reinterpret_cast<const std::uint64_t*>(request.properties_ptr);
  for (unsigned i = 0; i < request.num_properties; ++i) properties[pairs[2 * i] % 16] = pairs[2 * i + 1];
  if (properties[DRM_I915_PERF_PROP_SAMPLE_OA] == 0) return fail(EINVAL);
  note("format " + std::to_string(properties[DRM_I915_PERF_PROP_OA_FORMAT]));
  return fake_open_oa_stream(properties[DRM_I915_PERF_PROP_OA_METRICS_SET],
                             properties[DRM_I915_PERF_PROP_OA_EXPONENT], 256, 0);
}

int add_config(const drm_i915_perf_oa_config& config) {
  const auto digest = [](std::uint64_t address, std::size_t count) {
    return std::to_string(std::hash<std::string_view>()({reinterpret_cast<const char*>(address), 8 * count}));
  };
  const std::string guid(config.uuid, sizeof config.uuid);
  note(guid + " mux " + digest(config.mux_regs_ptr, config.n_mux_regs) + " boolean " +
       digest(config.boolean_regs_ptr, config.n_boolean_regs) + " flex " +
       digest(config.flex_regs_ptr, config.n_flex_regs));
  return fake_add_oa_config(config.uuid, config.n_mux_regs + config.n_boolean_regs + config.n_flex_regs);
}

}  // namespace

int i915_ioctl(unsigned long request, void* argument) {
  switch (static_cast<unsigned>(request)) {
    case DRM_IOCTL_I915_GETPARAM:
      return answer_parameter(*static_cast<drm_i915_getparam*>(argument));
    case DRM_IOCTL_I915_QUERY:
      return answer_topology(
          *reinterpret_cast<drm_i915_query_item*>(static_cast<drm_i915_query*>(argument)->items_ptr));
    case DRM_IOCTL_I915_REG_READ:
      static_cast<drm_i915_reg_read*>(argument)->val = fake_gpu_ticks(now());
      return 0;
    case DRM_IOCTL_I915_PERF_ADD_CONFIG:
      return add_config(*static_cast<drm_i915_perf_oa_config*>(argument));
    case DRM_IOCTL_I915_PERF_OPEN:
      return open_stream(*static_cast<drm_i915_perf_open_param*>(argument));
    default:
      return fail(EINVAL);
  }
}

}  // namespace ringside::fake

using namespace ringside;
using namespace ringside::fake;

std::uint64_t fake_gpu_ticks(std::int64_t time) {
  static const std::int64_t origin = std::stoll(setting("clock_origin"));
  return static_cast<std::uint64_t>(time - origin) * 3 / 250;
}

int fake_add_oa_config(const char* guid, unsigned registers) {
  if (getenv("FAKE_UNPRIVILEGED") != nullptr) return fail(EACCES);
  if (registers == 0) return fail(EINVAL);
  const std::string folder = metrics_folder + std::string(guid, 36);
  if (!std::filesystem::create_directory(folder)) return fail(EADDRINUSE);
  std::ofstream(folder + "/id") << config_id << '\n';
  return config_id;
}

int fake_open_oa_stream(std::uint64_t config, unsigned exponent, unsigned report_size, int bare) {
  if (getenv("FAKE_UNPRIVILEGED") != nullptr) return fail(EACCES);
  if (config != config_id) return fail(EINVAL);
  Descriptor unit(open("/sys/fake/oa_unit", O_RDONLY | O_CLOEXEC));
  if (flock(unit.get(), LOCK_EX | LOCK_NB) != 0) return fail(EBUSY);
  const int timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK), speed = report_speed();
  const std::uint64_t step = (setting("double_rate").empty() ? 2ULL : 1ULL) << exponent;
  const auto stream = std::make_shared<Stream>(Stream{
      std::move(unit), timer, speed, step, fake_gpu_ticks(now()) * speed + step, report_size, bare != 0});
  const itimerspec soon{.it_value = to_timespec(5 * millisecond)};
  timerfd_settime(timer, 0, &soon, nullptr);
  return serve_reads(timer, [stream](char* buffer, std::size_t size) { return stream->read(buffer, size); });
}
