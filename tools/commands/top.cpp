#include "tools/top/top.hpp"

#include <memory>

#include "tools/command.hpp"
#include "tools/monitor/monitor.hpp"

namespace ringside::tools {

Command top_command() {
  const auto request = std::make_shared<TopRequest>();
  return {
      .name = "top",
      .summary = "Show a GPU's engines, clients and sensors, with intel_gpu_top's keys and flags",
      .examples = {"ringside top", "ringside top -J -s 500 -n 10 -o gpu.json",
                   "ringside top -s 5000 --prometheus /var/lib/prometheus/node-exporter/gpu.prom"},
      .options =
          {{"-J,--json", &request->json, "Write intel_gpu_top's JSON"},
           {"-c,--csv", &request->csv, "Write CSV"},
           {"-l,--list", &request->list, "Write plain text, as it does when the output is no terminal"},
           {"-o,--output", &request->output, "Write to this file, or - for standard output", "FILE"},
           {"--prometheus", &request->prometheus,
            "Keep this file up to date for node_exporter's textfile collector", "FILE"},
           {"-s,--period", &request->period_ms, "Milliseconds between readings; 1000 by default", "MS"},
           {"-n,--count", &request->count, "Stop after this many readings", "COUNT"},
           {"-L,--list-devices", &request->list_devices, "List the GPUs"},
           {"-d,--device", &request->device,
            "The GPU: an index, address or node from -L, or a sys:, drm: or pci: filter", "GPU"},
           {"-p,--physical", &request->physical_engines, "Show physical engines and GTs instead of classes"},
           {"-m,--memory-regions", &request->memory_regions, "Show each memory region of a client"},
           {"--root", &request->root, root_help, "DIR"}},
      .run = [request] {
        run_top(*request);
        return 0;
      }};
}

}  // namespace ringside::tools
