#include "tools/top/top.hpp"

#include <algorithm>
#include <cstdio>
#include <stdexcept>

#include "sampler/base/text.hpp"
#include "tools/monitor/signals.hpp"
#include "tools/reading/output_file.hpp"
#include "tools/top/records.hpp"
#include "tools/top/terminal.hpp"

namespace ringside::tools {
namespace {

using Event = Signals::Event;

// Like intel_gpu_top, it prefers a discrete card, which is not on the first bus. But it wakes none.
std::size_t choose_gpu(const Host& host, const std::vector<Gpu>& gpus, const std::string& name) {
  const auto preference = [&](const Gpu& gpu) {
    if (!name.empty()) return is_named(gpu, name, gpus) || name == std::to_string(&gpu - gpus.data()) ? 1 : 0;
    return (is_suspended(host, gpu) ? 0 : 2) + (gpu.id.starts_with("0000:00:") ? 0 : 1);
  };
  const auto best = std::max_element(gpus.begin(), gpus.end(), [&](const Gpu& left, const Gpu& right) {
    return preference(left) < preference(right);
  });
  if (!name.empty() && preference(*best) == 0) {
    throw std::runtime_error(
        text("no GPU matches \"{}\". Give -d one of these:\n{}", name, trim(list_gpus(gpus))));
  }
  return static_cast<std::size_t>(best - gpus.begin());
}

// Ticks keep to the period without making up for lost time.
Nanos next_tick(Nanos tick, Nanos period) { return std::max(tick + period, now() + period / 2); }

// A GPU that was asleep at the start is described better once it has woken.
GpuState state_for(const Monitor& monitor, const Gpu& gpu) {
  std::vector<GpuState> states = monitor.gpus();
  const auto same = std::find_if(states.begin(), states.end(), [&](const GpuState& state) {
    return state.gpu.id == gpu.id || state.gpu.nodes == gpu.nodes;
  });
  return same != states.end() ? std::move(*same) : monitor.state_of(gpu);
}

// Returns false to quit.
bool press(int key, ScreenOptions& options, std::size_t& gpu) {
  ClientView& view = options.clients;
  if (std::exchange(options.help, false)) return true;
  switch (key) {
    case 'q':
      return false;
    case 'h':
      options.help = true;
      break;
    case '1':
      options.physical_engines = !options.physical_engines;
      break;
    case 'n':
      view.numbers_on_bars = !view.numbers_on_bars;
      break;
    case 's':
      view.next_order();
      break;
    case 'i':
      view.hide_idle = !view.hide_idle;
      break;
    case 'H':
      view.toggle_by_process();
      break;
    case 'm':
      options.memory_regions = !options.memory_regions;
      break;
    case 'g':
      gpu = (gpu + 1) % options.gpu_count;
      break;
    default:
      break;
  }
  return true;
}

void show_in_terminal(const TopRequest& request, const std::vector<Gpu>& gpus, std::size_t chosen) {
  Signals signals;
  Terminal terminal;
  ScreenOptions options{.physical_engines = request.physical_engines,
                        .memory_regions = request.memory_regions,
                        .unicode = terminal.is_unicode(),
                        .gpu_count = gpus.size()};
  const Nanos period = request.period_ms * millisecond;
  const int keyboard = isatty(STDIN_FILENO) != 0 ? STDIN_FILENO : -1;
  std::optional<Monitor> monitor;
  Nanos tick = 0;
  for (std::int64_t shown = 0; request.count == 0 || shown < request.count;) {
    if (!monitor) {
      monitor.emplace(std::make_shared<Host>(request.root), std::vector{gpus[chosen].id},
                      options.physical_engines);
      tick = now() + std::min(period, 250 * millisecond);
    }
    options.width = terminal.width();
    terminal.draw(lay_out(state_for(*monitor, gpus[chosen]), options));
    const Event event = signals.wait(tick, keyboard);
    if (event == Event::quit) return;
    if (event == Event::resize) terminal.fit_to_window();
    if (event == Event::deadline) {
      monitor->refresh();
      tick = next_tick(tick, period);
      ++shown;
    }
    const auto watched = std::pair(chosen, options.physical_engines);
    while (const auto key = event == Event::input ? terminal.next_key() : std::nullopt) {
      if (*key < 0x80 && !press(*key, options, chosen)) return;
    }
    if (watched != std::pair(chosen, options.physical_engines)) monitor.reset();
  }
}

std::unique_ptr<RecordFormat> format_for(const TopRequest& request) {
  const RecordOptions options{request.physical_engines, request.memory_regions};
  if (request.json) return json_format(options);
  if (request.csv) return csv_format(options);
  return request.list || request.prometheus.empty() || !request.output.empty() ? list_format(options)
                                                                               : nullptr;
}

void write_records(const TopRequest& request, const std::shared_ptr<Host>& host, const Gpu& gpu) {
  Signals signals;
  const std::unique_ptr<RecordFormat> format = format_for(request);
  OutputFile output(request.output, {});
  output.commit();  // others read it while it grows
  const bool all_gpus = !request.prometheus.empty() && request.device.empty();
  Monitor monitor(host, all_gpus ? std::vector<std::string>{} : std::vector{gpu.id},
                  request.physical_engines);

  // A bundle is played once, as fast as it can be read.
  const auto steps = static_cast<std::int64_t>(host->bundle_steps());
  const Nanos period = steps > 0 ? 0 : request.period_ms * millisecond;
  const std::int64_t count =
      std::min(request.count > 0 ? request.count : INT64_MAX, steps > 0 ? steps - 1 : INT64_MAX);
  Nanos tick = now() + period;
  for (std::int64_t written = 0; written < count;) {
    const Event event = signals.wait(tick);
    if (event == Event::quit) break;
    if (event != Event::deadline) continue;
    monitor.refresh();
    if (format) output.write(format->record(state_for(monitor, gpu)));
    if (!request.prometheus.empty()) {
      OutputFile metrics(request.prometheus, {});
      metrics.write(prometheus_text(monitor.gpus()));
      metrics.commit();
    }
    tick = next_tick(tick, period);
    ++written;
  }
  if (format) output.write(format->finish());
}

}  // namespace

void run_top(const TopRequest& request) {
  if (request.json + request.csv + request.list > 1)
    throw std::runtime_error("give only one of -J, -c and -l.");
  if (request.period_ms < 1 || request.period_ms > 86'400'000)
    throw std::runtime_error("give -s a period from 1 ms to a day, in milliseconds.");
  if (request.count < 0) throw std::runtime_error("give -n a number of records, or 0 for no limit.");

  const auto host = std::make_shared<Host>(request.root);
  const std::vector<Gpu> gpus = require_gpus(*host);
  if (request.list_devices) {
    std::fputs(list_gpus(gpus).c_str(), stdout);
    return;
  }
  const std::size_t chosen = choose_gpu(*host, gpus, request.device);
  const bool for_programs =
      request.json || request.csv || request.list || !request.output.empty() || !request.prometheus.empty();
  if (for_programs || isatty(STDOUT_FILENO) == 0) {
    write_records(request, host, gpus[chosen]);
  } else {
    show_in_terminal(request, gpus, chosen);
  }
}

}  // namespace ringside::tools
