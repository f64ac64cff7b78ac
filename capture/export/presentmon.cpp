#include "capture/export/csv_writer.hpp"

namespace ringside {
namespace {

constexpr std::string_view header =
    "\xef\xbb\xbf"
    "Application,ProcessID,SwapChainAddress,PresentRuntime,SyncInterval,PresentFlags,AllowsTearing,"
    "PresentMode,"
    "TimeInMs,MsBetweenSimulationStart,MsBetweenPresents,MsBetweenDisplayChange,MsInPresentAPI,"
    "MsRenderPresentLatency,MsUntilDisplayed,CPUStartTimeInMs,MsBetweenAppStart,MsCPUBusy,MsCPUWait,"
    "MsGPULatency,"
    "MsGPUTime,MsGPUBusy,MsGPUWait,MsAnimationError,AnimationTime,MsFlipDelay,MsAllInputToPhotonLatency,"
    "MsClickToPhotonLatency";

Nanos sum(Nanos a, Nanos b) { return known(a) && known(b) ? a + b : unknown_time; }

// A row is about the present that ends a frame, and the next frame tells how long that call took.
class PresentMonCsv : public Exporter {
 public:
  explicit PresentMonCsv(Sink sink) : csv_(std::move(sink), "NA") {}

  void begin(const Subject& subject, Nanos origin) override {
    origin_ = origin;
    CsvWriter prefix([this](std::string_view cells) { prefix_ = cells.substr(0, cells.size() - 1); });
    prefix.words(subject.game.empty() ? "<unknown>" : subject.game);
    prefix.integer(static_cast<std::uint32_t>(subject.pid)).raw("0x0,Other,NA,NA,NA,Unknown").flush();
    csv_.raw(header).end_row();
  }

  void add(const Batch& batch) override {
    for (const Frame& frame : batch.frames) {
      if (held_) write(*held_, frame.begin == held_->end ? frame.in_present : unknown_time);
      held_ = frame;
    }
  }

  void finish() override {
    if (held_) write(*held_, unknown_time);
    csv_.flush();
  }

 private:
  void write(const Frame& frame, Nanos in_present) {
    const Nanos cpu_start = sum(frame.begin, frame.in_present);
    // On Windows the wait for a free image is part of the present call, so it is not busy time here either.
    const Nanos in_acquire = known(frame.in_acquire) ? frame.in_acquire : 0;
    const Nanos cpu_busy = sum(since(cpu_start, frame.end), -in_acquire),
                cpu_wait = sum(in_present, in_acquire);
    const Nanos gpu_time = since(frame.gpu_begin, frame.gpu_end);
    csv_.raw(prefix_);
    for (const Nanos time :
         {frame.end - origin_, unknown_time, frame.duration(), unknown_time, in_present,
          since(frame.end, frame.gpu_end), unknown_time, since(origin_, sum(cpu_start, in_acquire)),
          sum(cpu_busy, cpu_wait), cpu_busy, cpu_wait, since(sum(cpu_start, in_acquire), frame.gpu_begin),
          gpu_time, frame.gpu_busy, since(frame.gpu_busy, gpu_time)})
      csv_.time(time, millisecond);
    csv_.raw("NA,NA,NA,NA,NA").end_row();
  }

  CsvWriter csv_;
  Nanos origin_ = 0;
  std::string prefix_;
  std::optional<Frame> held_;
};

}  // namespace

std::unique_ptr<Exporter> presentmon_exporter(Sink sink) {
  return std::make_unique<PresentMonCsv>(std::move(sink));
}

}  // namespace ringside
