#include "layer/session/sampler.hpp"

#include "layer/session/exit_lock.hpp"
#include "sampler/base/log.hpp"
#include "sampler/base/text.hpp"

namespace ringside {
namespace {

constexpr Nanos view_interval = 90 * millisecond;  // each round, unless they come faster than usual
constexpr Nanos thread_interval = 50 * millisecond;
constexpr std::size_t hitches_kept = 32;
constexpr Nanos longest_flush = 500 * millisecond;
constexpr Nanos compiler_check_interval = 100 * microsecond, longest_compile = 500 * millisecond;
// A launcher that only probes the GPU must not take the capture's name, so a program without a window has to
// keep a queue working for this many windows first.
constexpr int windows_of_real_work = 10;

}  // namespace

Sampler::Sampler(Channel& channel, const Settings& settings, void (*while_compiling)())
    : channel_(channel),
      while_compiling_(while_compiling),
      settings_(settings),
      collector_(channel, settings.detail == Detail::full),
      recorder_(settings.capture_folder, settings.recorder != RecorderMode::off) {
  follow_demand();
  thread_ = start_thread("sample", [this] { run(); });
}

Sampler::~Sampler() {
  channel_.sampler_bell.stop();
  thread_.join();
}

// Returns false once the sampler is stopped.
bool Sampler::sleep_for(Nanos time) {
  const Nanos until = now() + time;
  for (; compiler_checks_ < longest_compile / compiler_check_interval; ++compiler_checks_) {
    {
      const std::lock_guard lock(mutex_);
      if (finished_ || !collector_.driver_is_compiling()) break;
      collector_.check_on_compiler();
    }
    while_compiling_();
    if (!channel_.sampler_bell.wait(compiler_check_interval)) return false;
    if (channel_.hurried.load() || (time = until - now()) <= 0) return true;
  }
  return channel_.sampler_bell.wait(time);
}

void Sampler::run() {
  try {
    // Most of a round's cost is cold caches, so rounds are rare. Only the threads' clocks are read in
    // between.
    bool halfway = false;
    for (Nanos sleep = 20 * millisecond; sleep_for(sleep);) {
      const std::lock_guard lock(mutex_);
      if (std::exchange(halfway, false) && !channel_.hurried.load()) {
        watch_threads(now());
        continue;
      }
      take_round(false);
      sleep = collector_.time_to_next_gather();
      halfway = channel_.measuring.load() && sleep > thread_interval;
      if (halfway) sleep /= 2;
    }
  } catch (const std::exception& error) {
    const std::lock_guard lock(mutex_);
    finished_ = true;
    channel_.showing.store(false);
    channel_.measuring.store(false);
    log::warn(text("turned off: {}", error.what()));
  }
}

bool Sampler::capturing() const {
  const auto state = recorder_.status().state;
  return state == RecordingStatus::State::recording || state == RecordingStatus::State::delayed;
}

void Sampler::follow_demand() {
  if (exiting_) return;
  const bool recording = capturing() || !settings_.capture.empty();
  const bool measuring = settings_.visible || recording || settings_.recorder == RecorderMode::always;
  collector_.set_measuring(measuring);
  channel_.showing.store(settings_.visible);
  if (measuring && new_gpu_)
    sensors_ = std::make_unique<GameSensors>(*std::exchange(new_gpu_, std::nullopt), settings_.sensors);
  if (!sensors_) return;
  const bool everything = recording || (settings_.visible && settings_.hud.preset == Preset::detailed);
  sensors_->set_demand(everything  ? SensorDemand::everything
                       : measuring ? SensorDemand::summary
                                   : SensorDemand::none);
}

void Sampler::start_first_capture(const Batch& batch) {
  if (settings_.capture.empty()) return;
  for (const QueueWindow& window : batch.windows) working_windows_ += window.submissions > 0 ? 1 : 0;
  const bool presented = known(collector_.first_present());
  if (!presented && (has_window_ || working_windows_ < windows_of_real_work)) return;
  recorder_.start({std::exchange(settings_.capture, {}), settings_.capture_delay, settings_.capture_duration},
                  presented ? collector_.first_present() : batch.time);
}

void Sampler::watch_threads(Nanos time) {
  if (channel_.measuring.load()) {
    threads_.sample(time, thread_loads_);
  } else {
    threads_.pause();
  }
}

void Sampler::take_round(bool last) {
  if (finished_) return;
  auto batch = std::make_shared<Batch>(collector_.gather(last));
  batch->marks = std::exchange(marks_, {});
  watch_threads(batch->time);
  batch->thread_loads = std::exchange(thread_loads_, {});
  if (sensors_) {
    sensors_->collect(*batch);
    if (std::string gpu_id = sensors_->gpu_id(); gpu_id != subject_.gpu_id) {
      subject_.gpu_id = std::move(gpu_id);
      recorder_.set_subject(subject_);
      diagnosis_.reset();
    }
  }
  if (!diagnosis_) diagnosis_.emplace(subject_);
  diagnosis_->add(*batch, hitches_);
  if (hitches_.size() > hitches_kept) hitches_.erase(hitches_.begin(), hitches_.end() - hitches_kept);
  frames_ += batch->frames.size();
  snapshots_.add(*batch);
  start_first_capture(*batch);
  recorder_.add(batch);
  if (last) return;
  follow_demand();
  if (settings_.visible && has_window_ && batch->time - published_at_ >= view_interval)
    publish_view(batch->time);
}

void Sampler::publish_view(Nanos time) {
  auto view = std::make_shared<View>(
      View{snapshots_.build(time, settings_.hud.preset == Preset::timeline), settings_.hud});
  view->snapshot.subject = subject_;
  view->snapshot.verdict = diagnosis_->verdict();
  view->snapshot.hitches = hitches_;
  view->snapshot.recording = recorder_.status();
  published_at_ = time;
  {
    const std::lock_guard lock(view_mutex_);
    view_ = std::move(view);
  }
  channel_.hud_bell.ring();
}

std::shared_ptr<const View> Sampler::latest_view() {
  const std::lock_guard lock(view_mutex_);
  return view_;
}

void Sampler::add_queue(Queue& queue) {
  const std::lock_guard lock(mutex_);
  collector_.add_queue(queue);
}

void Sampler::remove_device(const TimedDevice& device) {
  const std::lock_guard lock(mutex_);
  try {
    take_round(false);
  } catch (const std::exception& error) {
    log::debug(error.what());
  }
  collector_.remove_queues(device);
}

void Sampler::set_subject(const Subject& subject, const GpuIdentity& gpu, bool has_window) {
  const std::lock_guard lock(mutex_);
  if (subject_.pid != 0 && (has_window_ || !has_window)) return;
  if (subject_.pid == 0 || gpu.uuid != gpu_uuid_) new_gpu_ = gpu;
  gpu_uuid_ = gpu.uuid;
  has_window_ = has_window;
  const std::string gpu_id = new_gpu_ ? "" : subject_.gpu_id;
  subject_ = subject;
  subject_.gpu_id = gpu_id;
  recorder_.set_subject(subject_);
}

void Sampler::apply(const Request& request, Nanos time) {
  using Action = Request::Action;
  Action action = request.action;
  if (action == Action::toggle_capture) action = capturing() ? Action::stop_capture : Action::start_capture;
  const CaptureRequest& capture = request.capture;
  switch (action) {
    case Action::toggle_hud:
    case Action::show_hud:
    case Action::hide_hud:
      settings_.visible = action == Action::toggle_hud ? !settings_.visible : action == Action::show_hud;
      break;
    case Action::next_preset:
      settings_.hud.preset =
          static_cast<Preset>((static_cast<std::size_t>(settings_.hud.preset) + 1) % preset_names.size());
      break;
    case Action::set_preset:
      settings_.hud.preset = request.preset;
      break;
    case Action::toggle_freeze:
      settings_.hud.frozen = !settings_.hud.frozen;
      break;
    case Action::start_capture:
      recorder_.start({capture.path, capture.delay > 0 ? capture.delay : settings_.capture_delay,
                       capture.duration > 0 ? capture.duration : settings_.capture_duration},
                      time);
      break;
    case Action::stop_capture:
      recorder_.stop(time);
      break;
    case Action::save_recent:
      recorder_.save_recent(capture.path, time);
      break;
    case Action::mark:
      marks_.push_back({time, request.mark});
      break;
    default:
      break;
  }
}

GameStatus Sampler::handle(const Request& request) {
  const std::lock_guard lock(mutex_);
  if (!finished_ && request.action != Request::Action::status) {
    take_round(false);  // so that what is saved or ended is up to date
    const Nanos time = now();
    apply(request, time);
    follow_demand();
    if (settings_.visible) publish_view(time);
    channel_.hurry();
  }
  return {subject_, settings_.visible, settings_.hud, recorder_.status(), recorder_.recent_status(), frames_};
}

bool Sampler::recording() {
  const std::lock_guard lock(mutex_);
  return capturing();
}

Settings Sampler::current_settings() {
  const std::lock_guard lock(mutex_);
  return settings_;
}

void Sampler::finish_for_exit() {
  auto lock = lock_briefly(mutex_);
  if (!lock || finished_) return;
  exiting_ = true;
  channel_.showing.store(false);
  collector_.set_measuring(false);
  // Lavapipe crashes if the exit goes on while it compiles.
  for (Nanos waited = 0; collector_.driver_is_compiling() && waited < longest_compile;
       waited += millisecond) {
    lock.unlock();
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    lock = lock_briefly(mutex_);
    if (!lock || finished_) return;
  }
  const bool wanted = capturing() || !settings_.capture.empty();
  if (wanted) take_round(true);
  finished_ = true;
  if (wanted) recorder_.stop(now());
  recorder_.flush(longest_flush);
}

}  // namespace ringside
