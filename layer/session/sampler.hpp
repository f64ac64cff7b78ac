#pragma once

#include <mutex>
#include <optional>

#include "capture/diagnosis.hpp"
#include "layer/control/request.hpp"
#include "layer/settings/settings.hpp"
#include "layer/timing/collector.hpp"
#include "sampler/snapshot_builder.hpp"
#include "sampler/thread_watch.hpp"

namespace ringside {

// What the HUD should draw next.
struct View {
  Snapshot snapshot;
  HudOptions options;
};

// Gathers records at its own pace and hands them to the recorder, the diagnosis and the HUD. The game's
// threads come here only to create or destroy a queue, a swapchain or a device.
class Sampler {
 public:
  // `while_compiling` is called often while a software driver compiles a shader of ours.
  Sampler(Channel& channel, const Settings& settings, void (*while_compiling)());
  ~Sampler();

  void add_queue(Queue& queue);
  void remove_device(const TimedDevice& device);
  // The first device is the subject until one makes a swapchain.
  void set_subject(const Subject& subject, const GpuIdentity& gpu, bool has_window);

  GameStatus handle(const Request& request);
  std::shared_ptr<const View> latest_view();
  bool recording();
  Settings current_settings();  // with what the player has changed

  // Ends the capture and makes no further Vulkan call, since the driver may be shutting down.
  void finish_for_exit();

 private:
  void run();
  bool sleep_for(Nanos time);
  void watch_threads(Nanos time);
  void take_round(bool last);
  void start_first_capture(const Batch& batch);
  void publish_view(Nanos time);
  void follow_demand();
  bool capturing() const;
  void apply(const Request& request, Nanos time);

  Channel& channel_;
  void (*while_compiling_)();
  int compiler_checks_ = 0;
  std::mutex mutex_;  // for all below but the view
  Settings settings_;
  bool exiting_ = false, finished_ = false;
  Collector collector_;
  ThreadWatch threads_;
  std::vector<ThreadLoad> thread_loads_;
  Subject subject_;
  bool has_window_ = false;
  std::array<std::uint8_t, 16> gpu_uuid_{};
  std::optional<GpuIdentity> new_gpu_;  // whose sensors are yet to be opened
  std::unique_ptr<GameSensors> sensors_;
  std::optional<Diagnosis> diagnosis_;
  std::vector<Hitch> hitches_;
  std::vector<Mark> marks_;
  SnapshotBuilder snapshots_;
  Recorder recorder_;
  std::uint64_t frames_ = 0;
  int working_windows_ = 0;
  Nanos published_at_ = 0;

  std::mutex view_mutex_;
  std::shared_ptr<const View> view_;
  std::thread thread_;
};

}  // namespace ringside
