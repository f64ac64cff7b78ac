#include "sampler/base/text.hpp"
#include "sampler/sensors/file_sensors.hpp"

namespace ringside {

SourceKind devfreq_source() {
  return {.name = "devfreq",
          .description = "The clock of a GPU that is part of an Arm system.",
          .needs = "a driver that scales its clock through devfreq, such as msm, panfrost or panthor",
          .rank = Rank::fallback,
          .metrics = {metrics::gpu_clock},
          .open = [](SourceSetup& setup) {
            if (!setup.gpu->pci_address.empty()) return;
            const std::string folder = setup.gpu->device_path + "/devfreq";
            for (const std::string& name : setup.host.list(folder)) {
              add_number(setup, text("{}/{}/cur_freq", folder, name), metrics::gpu_clock, 1e-6,
                         SensorDemand::summary);
            }
          }};
}

}  // namespace ringside
