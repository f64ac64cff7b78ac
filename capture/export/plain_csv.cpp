#include "capture/export/csv_writer.hpp"
#include "capture/export/queue_names.hpp"
#include "capture/import/columns.hpp"
#include "sampler/queue_load.hpp"

namespace ringside {
namespace {

class PlainCsv : public Exporter {
 public:
  PlainCsv(Sink sink, CsvTable table) : csv_(std::move(sink)), table_(table) {}

  bool needs_submissions() const override { return table_ == CsvTable::submissions; }

  void begin(const Subject& /*subject*/, Nanos origin) override {
    origin_ = origin;
    switch (table_) {
      case CsvTable::frames:
        csv_.raw("frame,time_s,frame_time_ms");
        for (const FrameColumn& column : plain_frame_columns) csv_.raw(column.name);
        return csv_.end_row();
      case CsvTable::submissions:
        return csv_.raw("queue,frame,time_s,queued_ms,runnable_ms,running_ms,waited_for_display,is_hud")
            .end_row();
      case CsvTable::queues:
        return csv_.raw("queue,time_s,duration_ms,submissions,busy_percent,queued,runnable,running")
            .end_row();
      case CsvTable::readings:
        return csv_.raw("time_s,metric,instance,device,source,value,unit,why_unknown").end_row();
      case CsvTable::marks:
        return csv_.raw("time_s,name").end_row();
    }
  }

  void add(const Batch& batch) override {
    queues_.learn(batch);
    switch (table_) {
      case CsvTable::frames:
        return write_all(batch.frames);
      case CsvTable::submissions:
        return write_all(batch.submissions);
      case CsvTable::queues:
        return;
      case CsvTable::readings:
        return write_all(batch.readings);
      case CsvTable::marks:
        return write_all(batch.marks);
    }
  }

  void add_window(const QueueWindow& window) override {
    if (table_ == CsvTable::queues) write_row(window);
  }

  void finish() override { csv_.flush(); }

 private:
  template <typename Record>
  void write_all(const std::vector<Record>& records) {
    for (const Record& record : records) write_row(record);
  }

  template <typename Record>
  void write_row(const Record& record) {
    write(record);
    csv_.end_row();
  }

  CsvWriter& moment(Nanos time) { return csv_.time(since(origin_, time), second); }

  void write(const Frame& frame) {
    csv_.integer(frame.index);
    moment(frame.begin).time(frame.duration(), millisecond);
    for (const FrameColumn& column : plain_frame_columns)
      csv_.time(since(column.is_moment ? frame.begin : 0, frame.*column.field), millisecond);
  }

  void write(const Submission& work) {
    csv_.words(queues_.of(work.queue)).integer(work.frame);
    moment(work.submitted)
        .time(since(work.submitted, work.eligible), millisecond)
        .time(since(work.eligible, work.started), millisecond)
        .time(since(work.started, work.finished), millisecond)
        .integer(work.external_wait)
        .integer(work.is_hud);
  }

  void write(const QueueWindow& window) {
    csv_.words(queues_.of(window.queue));
    moment(window.begin).time(window.end - window.begin, millisecond).integer(window.submissions);
    const QueueLoad load = load_in(window);
    csv_.number(load.busy_percent).number(load.queued).number(load.runnable).number(load.running);
  }

  void write(const Reading& reading) {
    const Series& series = *reading.series;
    moment(reading.time).words(series.name).words(series.instance).words(series.device).words(series.source);
    csv_.number(reading.value).words(series.unit).words(reading.reason);
  }

  void write(const Mark& mark) { moment(mark.time).words(mark.name); }

  CsvWriter csv_;
  CsvTable table_;
  Nanos origin_ = 0;
  QueueNames queues_;
};

}  // namespace

std::unique_ptr<Exporter> plain_csv_exporter(Sink sink, CsvTable table) {
  return std::make_unique<PlainCsv>(std::move(sink), table);
}

}  // namespace ringside
