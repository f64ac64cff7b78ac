#include <algorithm>
#include <deque>

#include "capture/export/csv_writer.hpp"
#include "capture/import/columns.hpp"

namespace ringside {
namespace {

// Viewers split this line on commas and know no quoting.
std::string unquoted(std::string words) {
  std::erase_if(words, [](char letter) { return letter == ',' || letter == ';' || letter == '"'; });
  return inert(words);
}

class MangoHudLog : public Exporter {
 public:
  explicit MangoHudLog(Sink sink) : csv_(std::move(sink)) {}

  void begin(const Subject& subject, Nanos origin) override {
    origin_ = origin;
    gpu_id_ = subject.gpu_id;
    csv_.raw("os,cpu,gpu,ram,kernel,driver,cpuscheduler").end_row();
    csv_.raw(",").raw(unquoted(subject.gpu_name)).raw(",").raw(unquoted(subject.driver)).raw("").end_row();
    csv_.raw("fps,frametime");
    for (const MangoHudSensor& sensor : mangohud_sensors) csv_.raw(sensor.column);
    csv_.raw("elapsed").end_row();
  }

  void add(const Batch& batch) override {
    for (const Reading& reading : batch.readings) take(reading);
    for (const Frame& frame : batch.frames) {
      if (frame.duration() <= 0) continue;
      csv_.number(1 / to_seconds(frame.duration())).time(frame.duration(), millisecond);
      for (Column& column : columns_) {
        while (!column.coming.empty() && column.coming.front().first <= frame.end) column.advance();
        csv_.number(column.value);
      }
      csv_.time(frame.end - origin_, 1).end_row();
    }
  }

  void finish() override { csv_.flush(); }

 private:
  struct Column {
    SeriesRef series;  // the first that had a value, where several sources measure the same
    std::optional<double> value;
    // Readings arrive before the frames that they fall in.
    std::deque<std::pair<Nanos, std::optional<double>>> coming;

    void advance() {
      value = coming.front().second;
      coming.pop_front();
    }
  };
  static constexpr std::size_t most_coming = 256;

  void take(const Reading& reading) {
    const Series& series = *reading.series;
    const auto sensor =
        std::find_if(mangohud_sensors.begin(), mangohud_sensors.end(),
                     [&](const MangoHudSensor& s) { return s.scope == series.scope && series.is(s.metric); });
    if (sensor == mangohud_sensors.end()) return;
    if (series.scope == Scope::gpu && !gpu_id_.empty() && series.device != gpu_id_) return;
    Column& column = columns_[sensor - mangohud_sensors.begin()];
    if (!column.series && reading.value) column.series = reading.series;
    if (column.series != reading.series) return;
    if (column.coming.size() == most_coming) column.advance();
    column.coming.emplace_back(reading.time,
                               reading.value ? std::optional(*reading.value / sensor->factor) : std::nullopt);
  }

  CsvWriter csv_;
  Nanos origin_ = 0;
  std::string gpu_id_;
  std::array<Column, mangohud_sensors.size()> columns_;
};

}  // namespace

std::unique_ptr<Exporter> mangohud_exporter(Sink sink) {
  return std::make_unique<MangoHudLog>(std::move(sink));
}

}  // namespace ringside
