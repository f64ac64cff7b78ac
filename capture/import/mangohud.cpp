#include <algorithm>
#include <utility>

#include "capture/import/columns.hpp"
#include "capture/import/csv_reader.hpp"
#include "capture/import/frame_feed.hpp"
#include "capture/import/frame_logs.hpp"

namespace ringside {
namespace {

// MangoHud repeats its sensors on every row, and refreshes them far less often than this.
constexpr Nanos sensor_interval = 100 * millisecond;
// `elapsed` is read a little after the frame time, and spreadsheets round it.
constexpr Nanos elapsed_tolerance = 20 * millisecond;

// MangoHud gives a game's very first frame the machine's uptime, and logs it if the log has already started.
constexpr Nanos least_uptime = 60 * second;

constexpr std::size_t most_without_unit = 1000;

// The summary that MangoHud writes beside each log is claimed too, so that the refusal can point to the log.
bool is_header(const CsvReader::Header& header) {
  return (header.has("fps") && header.has("frametime")) ||
         (header.has("Average FPS") && header.has("1% Min FPS"));
}

// The values are written without quoting, so the commas in a GPU's name make more cells.
void read_system(const std::vector<std::vector<std::string>>& lines, Subject& subject) {
  const auto names = std::find_if(lines.begin(), lines.end(), [](const auto& cells) {
    return cells.size() > 2 && lower_case(cells[0]) == "os" && lower_case(cells[2]) == "gpu";
  });
  if (lines.end() - names < 2 || names[1].size() < 3) return;
  const std::vector<std::string>& values = names[1];
  const auto ram = std::find_if(values.begin() + 3, values.end(), [](const std::string& cell) {
    return cell.empty() || parse_number(cell, '.') || parse_number(cell, ',');
  });
  for (auto part = values.begin() + 2; part != ram; ++part)
    subject.gpu_name += (subject.gpu_name.empty() ? "" : ", ") + cell_text(*part);
  if (values.end() - ram > 2) subject.driver = cell_text(ram[2]);
}

// Only the file's name tells: "vkcube_2027-01-02_14-07-42.csv".
std::string game_in(std::string_view path) {
  constexpr std::string_view pattern = "_0000-00-00_00-00-00.csv";
  const std::string_view name = path.substr(path.rfind('/') + 1);
  const auto fits = [](char wanted, char got) {
    return wanted == '0' ? got >= '0' && got <= '9' : wanted == got;
  };
  if (name.size() < pattern.size() || !std::equal(pattern.rbegin(), pattern.rend(), name.rbegin(), fits))
    return {};
  return std::string(name.substr(0, name.size() - pattern.size()));
}

class Sensors {
 public:
  explicit Sensors(const CsvReader& table) : table_(table) {
    for (const MangoHudSensor& sensor : mangohud_sensors)
      if (const CsvReader::Column column = table.column({sensor.column}))
        sensors_.push_back({column, make_series(sensor.metric, sensor.scope, "mangohud"), sensor.factor});
  }

  void read(FrameFeed& feed) {
    if (feed.time() < next_reading_) return;
    const bool is_first = next_reading_ == 0;
    next_reading_ = feed.time() + sensor_interval - elapsed_tolerance;
    for (Sensor& sensor : sensors_) {
      const auto value = table_.number(sensor.column);
      // A sensor that MangoHud lacks is logged as 0. Only a load that has been seen to work can truly be 0.
      if (value && (*value != 0 || (sensor.works && sensor.series->unit == "%"))) {
        sensor.works = true;
        feed.add({sensor.series, feed.time(), *value * sensor.factor, {}});
      } else if (is_first) {
        feed.add({sensor.series, feed.time(), std::nullopt, "not in the log"});
      }
    }
  }

 private:
  struct Sensor {
    CsvReader::Column column;
    SeriesRef series;
    double factor = 1;
    bool works = false;
  };

  const CsvReader& table_;
  std::vector<Sensor> sensors_;
  Nanos next_reading_ = 0;
};

// Old releases log microseconds and new ones milliseconds, which the frame rate beside it settles.
Nanos frame_time_unit(const CsvReader& table, CsvReader::Column frame_time, CsvReader::Column fps) {
  const double per_second = table.number(frame_time).value_or(0) * table.number(fps).value_or(0);
  if (per_second <= 0) return 0;
  if (per_second > 1e2 && per_second < 1e4) return millisecond;
  if (per_second > 1e5 && per_second < 1e7) return microsecond;
  table.refuse(frame_time, "fits the fps beside it neither in ms nor in µs. Check the file's decimal marks");
}

void read(Input& input, Import& import) {
  CsvReader table(input, import.info, is_header);
  read_system(table.lines_above(), import.info.subject);
  import.info.subject.game = game_in(input.plain_path());
  const CsvReader::Column fps = table.column({"fps"}), frame_time = table.column({"frametime"});
  const CsvReader::Column elapsed = table.column({"elapsed"});
  if (!frame_time)
    throw std::runtime_error(
        "it is MangoHud's summary, which has no frames. Give the log beside it, whose name lacks _summary.");

  Sensors sensors(table);
  FrameFeed feed(import);
  Nanos unit = 0, origin = unknown_time, latest = unknown_time;
  std::uint64_t without_time = 0, gaps = 0;
  std::vector<Nanos> without_unit;  // the first rows, read as ms, until one has an fps
  while (without_unit.size() < most_without_unit && table.next_row()) {
    if (const Nanos found = frame_time_unit(table, frame_time, fps)) unit = found;
    // A spreadsheet rounds the fps of the row with the uptime to 0.
    const bool is_rounded_uptime =
        table.number(fps) == 0.0 && table.number(frame_time) > to_milliseconds(least_uptime);
    if (unit == 0 && !is_rounded_uptime) {
      if (const Nanos time = table.time(frame_time, millisecond); time > 0) {
        without_unit.push_back(time);
        continue;
      }
    } else if (unit != 0) {
      for (const Nanos time : std::exchange(without_unit, {})) feed.add(time / (millisecond / unit));
    }
    const Nanos duration = table.time(frame_time, unit);
    const Nanos logged = table.time(elapsed, 1);
    const bool is_uptime =
        feed.count() == 0 && known(logged) && duration > least_uptime && duration - least_uptime > logged;
    if (duration <= 0 || is_uptime) {
      ++without_time;
      continue;
    }
    if (known(logged)) {
      if (logged + elapsed_tolerance < latest) {
        if (!table.may_be_cut(elapsed))
          table.refuse(elapsed,
                       "is earlier than the row before. Sort the rows by elapsed, and keep to one run");
        import.info.cut_off = true;
        break;
      }
      latest = logged;
      if (!known(origin)) origin = logged - duration - feed.time();
      if (logged - origin - duration > feed.time() + elapsed_tolerance) {
        feed.skip_to(logged - origin - duration);
        ++gaps;
      }
    }
    feed.add(duration);
    sensors.read(feed);
  }
  if (!without_unit.empty())
    throw std::runtime_error(
        "its fps column is empty, so its frame times could be in ms or in µs. Use the log as MangoHud wrote "
        "it.");
  feed.finish(without_time);
  if (gaps > feed.count() / 10)
    import.info.notes.push_back(text(
        "The log samples one frame every {:.0f} ms, so counts, percentiles and hitches are of those samples. "
        "MangoHud's log_interval=0 logs every frame.",
        to_milliseconds(feed.time()) / static_cast<double>(std::max<std::uint64_t>(feed.count() - 1, 1))));
}

}  // namespace

Importer mangohud_importer() {
  return {"MangoHud log", [](std::string_view head) { return CsvReader::has_header(head, is_header); }, read};
}

}  // namespace ringside
