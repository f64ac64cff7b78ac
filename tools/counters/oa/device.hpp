#pragma once

#include "sampler/sensors/gpu.hpp"
#include "tools/counters/oa/recording.hpp"

namespace ringside::counters {

// A GPU's OA units, through the i915 or the xe driver.
class OaDevice {
 public:
  virtual ~OaDevice() = default;

  const OaFacts& facts() const { return facts_; }
  std::uint64_t streamer_hz() const { return streamer_hz_; }
  virtual std::optional<Correlation> correlate() const = 0;
  virtual std::uint64_t report_hz(const OaSet& set) const = 0;  // the rate of its reports' timestamps

  // The stream gives a report every 2^(exponent+1) ticks. Throws with what the user can do.
  Descriptor open(const OaSet& set, unsigned exponent) const;

  // Gives the next records, in `buffer`, or none when the stream is drained. Throws if it has failed.
  virtual Bytes read(int stream, const OaSet& set, std::vector<std::uint8_t>& buffer) const = 0;

 protected:
  explicit OaDevice(std::string card) : card_(std::move(card)) {}

  std::uint64_t card_number(std::string_view file) const;  // 0 if it cannot be read
  // These two return what the ioctl does.
  virtual int add_config(const OaSet& set) const = 0;
  virtual int open_stream(const OaSet& set, std::uint64_t config, unsigned exponent) const = 0;

  OaFacts facts_;
  std::uint64_t streamer_hz_ = 0;

 private:
  std::string card_;
};

// `card` is the GPU's folder in /sys/class/drm.
std::unique_ptr<OaDevice> open_i915_device(const std::string& render_node, const std::string& card);
std::unique_ptr<OaDevice> open_xe_device(const std::string& render_node, const std::string& card);

// Needs no privilege. Throws, also for a GPU that is not Intel's.
std::unique_ptr<OaDevice> open_oa_device(const Gpu& gpu);

std::shared_ptr<const OaCatalogue> load_catalogue(const OaDevice& device);

}  // namespace ringside::counters
