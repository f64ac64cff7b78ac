// Links: ringside_sampler
#include <cmath>
#include <cstdlib>

#include "sampler/base/text.hpp"
#include "sampler/sensors/catalogue.hpp"

namespace {

using namespace ringside;

// Every file exists, and each read gives the next piece of the input, cut at form feeds.
class FuzzedHost : public Host {
 public:
  explicit FuzzedHost(std::string_view input) : Host("/dev"), pieces_(split(input, '\f')) {}

  Nanos now() const override { return time_ += second; }
  FileText read(const std::string&, Descriptor*) const override {
    return {std::string(pieces_[reads_++ % pieces_.size()])};
  }
  bool exists(const std::string&) const override { return true; }
  std::vector<std::string> list(const std::string&) const override {
    return {"card0", "gt0", "tile0", "hwmon0", "reason_a"};
  }
  std::string link_target(const std::string&) const override { return {}; }

 private:
  std::vector<std::string_view> pieces_;
  mutable std::size_t reads_ = 0;
  mutable Nanos time_ = 0;
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  const FuzzedHost host(input);
  const std::vector<Gpu> gpus = find_gpus(host);
  if (gpus.empty()) return 0;
  is_named(gpus[0], input, gpus);
  const Audience audience{.in_game = true};
  for (const SourceKind& kind : catalogue()) {
    if (kind.name == "nvml" || kind.name == "fdinfo" || kind.rank == Rank::relayed) continue;
    SourceSetup setup{host, audience, gpus, gpus.data()};
    kind.open(setup);
    Batch batch;
    for (const Sensor& sensor : setup.sensors) {
      sensor.sample(0, batch);
      sensor.sample(second, batch);
    }
    for (const Reading& reading : batch.readings) {
      if (reading.value ? !std::isfinite(*reading.value) : reading.reason.empty()) std::abort();
    }
  }
  return 0;
}
