#include <i915_drm.h>

#include <cerrno>
#include <stdexcept>

#include "sampler/base/text.hpp"
#include "tools/counters/base/drm_node.hpp"
#include "tools/counters/oa/device.hpp"

namespace ringside::counters {
namespace {

// Newer than Debian 12's header.
constexpr int oa_frequency_parameter = 57;
constexpr std::uint64_t engine_class_property = 9, engine_instance_property = 10;

class I915Device final : public OaDevice {
 public:
  I915Device(const std::string& render_node, const std::string& card) : OaDevice(card), node_(render_node) {
    streamer_hz_ = parameter(I915_PARAM_CS_TIMESTAMP_FREQUENCY);
    const std::uint64_t oa_hz = parameter(oa_frequency_parameter);
    facts_ = {.driver = OaDriver::i915,
              .device_id = parameter(I915_PARAM_CHIPSET_ID),
              .revision = parameter(I915_PARAM_REVISION),
              .timestamp_hz = oa_hz != 0 ? oa_hz : streamer_hz_,
              .min_hz = card_number("gt_min_freq_mhz") * 1'000'000,
              .max_hz = card_number("gt_max_freq_mhz") * 1'000'000,
              .topology = topology()};
  }

  std::optional<Correlation> correlate() const override {
    constexpr std::uint64_t render_timestamp = 0x2358;
    drm_i915_reg_read request{.offset = render_timestamp | I915_REG_READ_8B_WA};
    const Nanos before = now();
    if (node_.control(DRM_IOCTL_I915_REG_READ, &request) != 0) return std::nullopt;
    return Correlation{static_cast<std::uint64_t>(before + now()) / 2, request.val};
  }

  std::uint64_t report_hz(const OaSet&) const override { return facts_.timestamp_hz; }

  Bytes read(int stream, const OaSet&, std::vector<std::uint8_t>& buffer) const override {
    buffer.resize(128 << 10);
    const ssize_t size = ::read(stream, buffer.data(), buffer.size());
    if (size >= 0) return Bytes(buffer).first(size);
    if (errno == EAGAIN || errno == EINTR) return {};
    throw std::runtime_error(text("the OA stream failed: {}", std::strerror(errno)));
  }

 private:
  std::uint32_t parameter(int id) const {
    int value = 0;
    drm_i915_getparam_t request{id, &value};
    return node_.control(DRM_IOCTL_I915_GETPARAM, &request) == 0 ? value : 0;
  }

  std::vector<std::uint8_t> topology() const {
    drm_i915_query_item item{.query_id = DRM_I915_QUERY_TOPOLOGY_INFO};
    drm_i915_query query{.num_items = 1, .items_ptr = address_of(&item)};
    if (node_.control(DRM_IOCTL_I915_QUERY, &query) == 0 && item.length > 0) {
      std::vector<std::uint8_t> answer(item.length);
      item.data_ptr = address_of(answer.data());
      if (node_.control(DRM_IOCTL_I915_QUERY, &query) == 0 && item.length > 0) return answer;
    }
    throw std::runtime_error("the i915 driver does not describe this GPU, which has no OA unit to read");
  }

  int add_config(const OaSet& set) const override {
    drm_i915_perf_oa_config config{.n_mux_regs = static_cast<__u32>(set.mux.size() / 2),
                                   .n_boolean_regs = static_cast<__u32>(set.boolean.size() / 2),
                                   .n_flex_regs = static_cast<__u32>(set.flex.size() / 2),
                                   .mux_regs_ptr = address_of(set.mux.data()),
                                   .boolean_regs_ptr = address_of(set.boolean.data()),
                                   .flex_regs_ptr = address_of(set.flex.data())};
    set.guid.copy(config.uuid, sizeof config.uuid);
    return node_.control(DRM_IOCTL_I915_PERF_ADD_CONFIG, &config);
  }

  int open_stream(const OaSet& set, std::uint64_t config, unsigned exponent) const override {
    const std::uint64_t properties[][2] = {{DRM_I915_PERF_PROP_SAMPLE_OA, 1},
                                           {DRM_I915_PERF_PROP_OA_METRICS_SET, config},
                                           {DRM_I915_PERF_PROP_OA_FORMAT, static_cast<unsigned>(set.format)},
                                           {DRM_I915_PERF_PROP_OA_EXPONENT, exponent},
                                           {engine_class_property, I915_ENGINE_CLASS_VIDEO},
                                           {engine_instance_property, 0}};
    drm_i915_perf_open_param request{.flags = I915_PERF_FLAG_FD_CLOEXEC | I915_PERF_FLAG_FD_NONBLOCK,
                                     .num_properties = set.is_media() ? 6U : 4U,
                                     .properties_ptr = address_of(properties)};
    return node_.control(DRM_IOCTL_I915_PERF_OPEN, &request);
  }

  DrmNode node_;
};

}  // namespace

std::unique_ptr<OaDevice> open_i915_device(const std::string& render_node, const std::string& card) {
  return std::make_unique<I915Device>(render_node, card);
}

}  // namespace ringside::counters
