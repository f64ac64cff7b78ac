#pragma once

#include "sampler/sensors/scheduler.hpp"

namespace ringside {

struct HubOptions {
  std::shared_ptr<Host> host;        // null for this machine
  Nanos period = 500 * millisecond;  // 0 to read only in refresh()
  Audience audience;
  std::function<bool(const Gpu& gpu, const std::vector<Gpu>& all)> wanted;  // every GPU, if empty
  std::vector<SourceKind> kinds = catalogue();                              // a tool may append its own
};

// Finds GPUs as they come and go, opens their sources and reads them, all on threads of its own. Only
// refresh() waits; the destructor does not, so a source must own whatever it uses.
class SensorHub {
 public:
  explicit SensorHub(HubOptions options);
  ~SensorHub();
  SensorHub(const SensorHub&) = delete;
  SensorHub& operator=(const SensorHub&) = delete;

  // Nothing is opened or read while the demand is none, as it is at first.
  void set_demand(SensorDemand demand);
  // Appends what has been read since the last call. Call it often: it is what notices a blocked sensor.
  void collect(Batch& out);
  // Reads every sensor that is due, then collects. One that takes longer than `patience` reports later.
  void refresh(Batch& out, Nanos patience = 250 * millisecond);

  std::vector<Gpu> gpus() const;  // those wanted and found so far
  std::vector<SensorStatus> status() const;

 private:
  class Devices;
  std::shared_ptr<Scheduler> scheduler_;
  std::shared_ptr<Devices> devices_;
};

}  // namespace ringside
