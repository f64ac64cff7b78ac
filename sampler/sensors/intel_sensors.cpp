#include "sampler/sensors/intel_sensors.hpp"

#include <algorithm>
#include <cerrno>

#include "sampler/base/text.hpp"

namespace ringside {

std::string gt_instance(const std::string& folder_name) { return folder_name == "gt0" ? "" : folder_name; }

void add_throttle_reasons(SourceSetup& setup, const std::string& folder, const std::string& status,
                          std::string_view prefix, const std::string& gt) {
  const auto series_for = [&](std::string_view reason) {
    return setup.series(metrics::gpu_throttled,
                        gt.empty() ? printable(reason) : text("{}/{}", gt, printable(reason)));
  };
  std::vector<std::string> names = setup.host.list(folder);
  std::sort(names.begin(), names.end());
  std::vector<std::pair<SeriesRef, std::string>> reasons;
  for (const std::string& name : names) {
    if (!name.starts_with(prefix) || name == status) continue;
    reasons.emplace_back(series_for(name.substr(prefix.size())), text("{}/{}", folder, name));
  }
  // Each file wakes the GPU's register interface, so the reasons are read only while there is one.
  add_file(
      setup, text("{}/{}", folder, status), demand_for(gt),
      [&host = setup.host, reasons, other = series_for("other")](SensorFile& file, Nanos time, Batch& out) {
        Reading any = file.reading(other, time);
        const Reading overall = any;
        for (const auto& [series, path] : reasons) {
          out.readings.push_back(overall.value > 0 ? SensorFile(host, path).reading(series, time)
                                                   : Reading{series, time, overall.value, overall.reason});
          if (out.readings.back().value > 0) any.value = 0;
        }
        out.readings.push_back(std::move(any));
      });
}

void add_video_memory(SourceSetup& setup, int (*query)(const Host&, const Descriptor&, VideoMemory&)) {
  const auto node = std::make_shared<Descriptor>(setup.host.open_device(setup.gpu->render_node()));
  if (!*node) {
    const std::string reason = errno == ENOENT ? "needs the GPU's render node"
                                               : "no access to the render node: join the group render";
    setup.add_absent(metrics::gpu_memory_used, reason);
    setup.add_absent(metrics::gpu_memory_total, reason);
    return;
  }
  const auto read = [&host = setup.host, node, query, used = setup.series(metrics::gpu_memory_used),
                     total = setup.series(metrics::gpu_memory_total)](Nanos time, Batch& out) {
    VideoMemory memory;
    const int error = query(host, *node, memory);
    const std::string reason = error != 0 ? reason_for(error)
                               : memory.total == 0
                                   ? "the GPU has no memory of its own"
                                   : "this kernel tells only privileged processes: use sudo ringside top";
    for (const auto& [series, bytes] : {std::pair(used, memory.used), std::pair(total, memory.total)}) {
      out.readings.push_back(bytes > 0 ? Reading{series, time, static_cast<double>(bytes)}
                                       : Reading{series, time, {}, reason});
    }
  };
  setup.sensors.push_back({"memory regions", SensorDemand::summary, 0, read});
}

std::vector<Metric> intel_metrics() {
  using namespace metrics;
  return {gpu_clock,       gpu_clock_requested, gpu_rc6,         gpu_throttled, gpu_energy,
          gpu_power,       gpu_power_limit,     gpu_temperature, gpu_voltage,   gpu_fan,
          gpu_memory_used, gpu_memory_total};
}

}  // namespace ringside
