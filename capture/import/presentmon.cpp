#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <utility>

#include "capture/import/csv_reader.hpp"
#include "capture/import/frame_feed.hpp"
#include "capture/import/frame_logs.hpp"

namespace ringside {
namespace {

constexpr std::size_t most_swapchains = 10'000, most_rows = 100'000'000, most_named = 5, longest_name = 256;

bool is_header(const CsvReader::Header& header) {
  return header.has("MsBetweenPresents") || (header.has("FrameTime") && header.has("Application"));
}

// Rows are kept until the file's end shows which process is the game, so they are small. The floats are
// nanoseconds, and NaN where unknown.
struct Row {
  double order = 0;
  Nanos duration = 0;
  float in_present = NAN, cpu_busy = NAN, gpu_busy = NAN;
  float gpu_begin = NAN, gpu_end = NAN;  // from the row's present, or in v2 from its start
};

class Layout {
 public:
  explicit Layout(const CsvReader& table) : table_(table) {}

  // v2 runs from one CPU start to the next, so a row's present is at its end. In the others it ends the row,
  // and its time belongs to the next.
  bool is_v2() const { return !between_presents_; }

  Row read_row() const {
    Row row{.order = parse_order(),
            .duration = table_.time(frame_time_, millisecond),
            .in_present = nanos(in_present_),
            .cpu_busy = nanos(cpu_busy_),
            .gpu_busy = nanos(gpu_busy_)};
    // Without GPU tracking the columns are there, with zeros.
    if (row.gpu_busy <= 0) row.gpu_busy = NAN;
    if (render_start_) {
      row.gpu_begin = nanos(render_start_);
      row.gpu_end = nanos(render_complete_);
    } else {
      row.gpu_begin = nanos(gpu_latency_) - (is_v2() ? 0 : row.cpu_busy);
      row.gpu_end = row.gpu_begin + (gpu_time_ ? nanos(gpu_time_) : row.gpu_busy + nanos(gpu_wait_));
    }
    return row;
  }

 private:
  float nanos(CsvReader::Column column) const {
    const Nanos time = table_.time(column, millisecond);
    return known(time) ? static_cast<float>(time) : NAN;
  }

  // The time's unit differs between releases and options, so it only puts the rows in order.
  double parse_order() const { return table_.number(time_).value_or(NAN); }

  const CsvReader& table_;
  CsvReader::Column between_presents_ = table_.column({"MsBetweenPresents"}),
                    frame_time_ = table_.column({"MsBetweenPresents", "FrameTime"}),
                    time_ = table_.column(
                        {"TimeInMs", "TimeInSeconds", "CPUStartTime", "TimeInQPC", "CPUStartQPC"}),
                    in_present_ = table_.column({"MsInPresentAPI", "CPUWait"}),
                    cpu_busy_ = table_.column({"MsCPUBusy", "CPUBusy"}),
                    gpu_busy_ = table_.column({"MsGPUBusy", "GPUBusy", "MsGPUActive"}),
                    gpu_latency_ = table_.column({"MsGPULatency", "GPULatency"}),
                    gpu_time_ = table_.column({"MsGPUTime", "GPUTime"}),
                    gpu_wait_ = table_.column({"MsGPUWait", "GPUWait"}),
                    render_start_ = table_.column({"MsUntilRenderStart"}),
                    render_complete_ = table_.column({"MsUntilRenderComplete"});
};

struct Process {
  std::string name;
  std::int32_t pid = 0;
  std::map<std::string, std::deque<Row>, std::less<>> swapchains;
  std::size_t rows = 0;

  // The desktop's compositor presents at least as often as a game that vsync paces.
  std::pair<bool, std::size_t> rank() const { return {lower_case(name) != "dwm.exe", rows}; }
};
using Processes = std::map<std::pair<std::int32_t, std::string>, Process>;

Processes read_processes(CsvReader& table, const Layout& layout, std::uint64_t& without_time) {
  const CsvReader::Column name = table.column({"Application"}), pid = table.column({"ProcessID"});
  const CsvReader::Column address = table.column({"SwapChainAddress"});
  Processes processes;
  Processes::key_type key;
  std::size_t swapchains = 0, rows = 0;
  double order = 0;
  while (table.next_row()) {
    Row row = layout.read_row();
    if (row.duration <= 0) {
      ++without_time;
      continue;
    }
    order = row.order = std::isnan(row.order) ? std::nextafter(order, HUGE_VAL) : row.order;
    key.first = static_cast<std::int32_t>(std::clamp<double>(table.number(pid).value_or(0), 0, INT32_MAX));
    key.second = table.cell(name).substr(0, longest_name);
    Process& process = processes[key];
    if (process.rows++ == 0) process.name = cell_text(key.second), process.pid = key.first;
    const std::string_view swapchain = table.cell(address).substr(0, longest_name);
    auto found = process.swapchains.find(swapchain);
    if (found == process.swapchains.end())
      found = process.swapchains.emplace(swapchain, 0).first, ++swapchains;
    if (swapchains > most_swapchains || ++rows > most_rows)
      throw std::runtime_error(
          text("it is past the limit of {} swapchains or {} rows. Record one process, with "
               "PresentMon's --process_name.",
               most_swapchains, most_rows));
    found->second.push_back(row);
  }
  return processes;
}

// The busiest swapchain and those that came before or after it, as when a window is resized, in order of
// time.
std::vector<const std::deque<Row>*> main_swapchains(Process& process) {
  std::vector<const std::deque<Row>*> all, chosen;
  const auto earlier = [](const Row& a, const Row& b) { return a.order < b.order; };
  for (auto& [address, rows] : process.swapchains) {
    if (!std::is_sorted(rows.begin(), rows.end(), earlier))
      std::stable_sort(rows.begin(), rows.end(), earlier);
    all.push_back(&rows);
  }
  std::stable_sort(all.begin(), all.end(), [](auto* a, auto* b) { return a->size() > b->size(); });
  for (const auto* rows : all) {
    const auto next = std::partition_point(
        chosen.begin(), chosen.end(), [&](auto* other) { return earlier(other->back(), rows->front()); });
    if (next == chosen.end() || earlier(rows->back(), (*next)->front())) chosen.insert(next, rows);
  }
  return chosen;
}

Nanos to_time(float nanos, Nanos from = 0) {
  return std::isnan(nanos) ? unknown_time : from + std::llround(nanos);
}

void feed_rows(const std::deque<Row>& rows, bool is_v2, FrameFeed& feed) {
  float previous_present = NAN;
  for (const Row& row : rows) {
    Frame& frame = feed.add(row.duration);
    frame.in_present = to_time(is_v2 ? row.in_present : std::exchange(previous_present, row.in_present));
    frame.thread_cpu = to_time(row.cpu_busy);
    // v1 has no such column. Later releases define it as the time outside the present call.
    if (!known(frame.thread_cpu) && known(frame.in_present))
      frame.thread_cpu = std::max<Nanos>(0, row.duration - frame.in_present);
    frame.gpu_busy = to_time(row.gpu_busy);
    if (!known(frame.gpu_busy)) continue;
    frame.gpu_begin = to_time(row.gpu_begin, is_v2 ? frame.begin : frame.end);
    frame.gpu_end = to_time(row.gpu_end, is_v2 ? frame.begin : frame.end);
  }
}

std::string note_on_others(const Processes& processes, const Process& game) {
  std::string names;
  std::size_t count = 0;
  for (const auto& [key, other] : processes)
    if (&other != &game && count++ < most_named)
      names += text("{}{} ({} frames)", names.empty() ? "" : ", ", printable(other.name), other.rows);
  if (count > most_named) names += text(" and {} more", count - most_named);
  return text("The file also has frames of {}, which are left out. To see one of them, keep only its rows.",
              names);
}

void read(Input& input, Import& import) {
  CsvReader table(input, import.info, is_header);
  const Layout layout(table);
  std::uint64_t without_time = 0;
  Processes processes = read_processes(table, layout, without_time);

  FrameFeed feed(import);
  if (!processes.empty()) {
    Process& game = std::max_element(processes.begin(), processes.end(), [](const auto& a, const auto& b) {
                      return a.second.rank() < b.second.rank();
                    })->second;
    import.info.subject.game = game.name;
    import.info.subject.pid = game.pid;
    for (const auto* rows : main_swapchains(game)) feed_rows(*rows, layout.is_v2(), feed);
    if (processes.size() > 1) import.info.notes.push_back(note_on_others(processes, game));
    if (feed.count() < game.rows)
      import.info.notes.push_back(
          text("Frames left out for being in the game's other windows: {}.", game.rows - feed.count()));
  }
  feed.finish(without_time);
}

}  // namespace

Importer presentmon_importer() {
  return {"PresentMon CSV", [](std::string_view head) { return CsvReader::has_header(head, is_header); },
          read};
}

}  // namespace ringside
