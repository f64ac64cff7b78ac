#include "tools/counters/oa/device.hpp"

#include <fcntl.h>

#include <cerrno>
#include <stdexcept>

#include "sampler/base/text.hpp"
#include "sampler/sensors/host.hpp"

namespace ringside::counters {
namespace {

std::runtime_error open_failure(int error, const OaSet& set) {
  if (error == EACCES || error == EPERM) {
    return std::runtime_error("OA counters need root: use sudo, or ringside-service for a game");
  }
  if (error == EBUSY) {
    return std::runtime_error(text("the {} unit is busy: close the other profiler that uses it", set.group));
  }
  return std::runtime_error(text("the kernel cannot measure {}: {}", set.name, std::strerror(error)));
}

}  // namespace

std::uint64_t OaDevice::card_number(std::string_view file) const {
  return leading_number(Host().line(text("{}/{}", card_, file))).value_or(0);
}

Descriptor OaDevice::open(const OaSet& set, unsigned exponent) const {
  // A configuration outlives us and is shared: another program may have looked its id up, so it stays.
  const auto registered = [&] { return card_number(text("metrics/{}/id", set.guid)); };
  std::uint64_t config = registered();
  if (config == 0) {
    const int added = add_config(set);
    if (added < 0 && errno != EADDRINUSE) throw open_failure(errno, set);
    config = added < 0 ? registered() : added;
  }
  Descriptor stream(open_stream(set, config, exponent));
  if (!stream) throw open_failure(errno, set);
  fcntl(stream.get(), F_SETFD, FD_CLOEXEC);
  fcntl(stream.get(), F_SETFL, O_NONBLOCK);
  return stream;
}

std::unique_ptr<OaDevice> open_oa_device(const Gpu& gpu) {
  if (gpu.driver == "i915") return open_i915_device(gpu.render_node(), gpu.card_path);
  if (gpu.driver == "xe") return open_xe_device(gpu.render_node(), gpu.card_path);
  throw std::runtime_error("only Intel GPUs have OA counters");
}

std::shared_ptr<const OaCatalogue> load_catalogue(const OaDevice& device) {
  OaFacts facts = device.facts();
  auto catalogue = std::make_shared<const OaCatalogue>(facts);
  if (!catalogue->halves_time()) return catalogue;
  facts.timestamp_hz /= 2;
  return std::make_shared<const OaCatalogue>(facts);
}

}  // namespace ringside::counters
