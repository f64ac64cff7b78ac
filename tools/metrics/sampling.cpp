#include "tools/metrics/sampling.hpp"

#include <poll.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <cmath>
#include <csignal>

#include "sampler/base/text.hpp"
#include "sampler/feed/protocol.hpp"
#include "tools/launch/cannot_run.hpp"
#include "tools/metrics/sample_printer.hpp"
#include "tools/reading/output_file.hpp"

namespace ringside::tools {
namespace {

constexpr Nanos pause = 50 * millisecond, patience = 10 * second;
constexpr double shortest_service_period_ms = 10;

volatile std::sig_atomic_t caught_signal = 0;

void catch_signals() {
  struct sigaction action {};
  action.sa_handler = [](int number) { caught_signal = number; };
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) sigaction(number, &action, nullptr);
}

// Returns early, with true, once the descriptor is readable.
bool rest(Nanos time, int descriptor = -1) {
  pollfd watched{descriptor, POLLIN, 0};
  const timespec timeout = to_timespec(time);
  return ppoll(&watched, 1, &timeout, nullptr) > 0;
}

void collect_until(OaSampler& sampler, std::vector<OaSample>& samples, const std::function<bool()>& done) {
  const Nanos deadline = now() + patience;
  for (sampler.collect(samples); !done(); sampler.collect(samples)) {
    if (now() > deadline)
      throw std::runtime_error("the OA unit gives no reports. Try again with the GPU at work.");
    rest(pause / 5);
  }
}

std::unique_ptr<OaSampler> open_sampler(const Gpu& gpu, const counters::OaSelection& selection,
                                        const SamplingOptions& options, OutputFile* recording) {
  std::function<void(counters::Bytes)> record;
  if (recording != nullptr) {
    record = [recording](counters::Bytes bytes) {
      recording->write({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
    };
  }
  try {
    return sample_directly(gpu, selection, options.period_ms == 0 && options.command.empty(), record);
  } catch (const std::runtime_error& direct) {
    if (record || options.period_ms < shortest_service_period_ms) throw;
    try {
      return sample_through_service(gpu, selection, options.metrics);
    } catch (const feed::Error& service) {
      throw std::runtime_error(text("{}.\nThrough the service: {}.", direct.what(), service.what()));
    }
  }
}

int sample_command(OaSampler& sampler, std::vector<std::string> command, SamplePrinter& printer,
                   OutputFile& out, const std::function<void()>& on_start) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  pid_t child = 0;
  sampler.add_boundary(now());
  if (const int error = posix_spawnp(&child, words[0], nullptr, nullptr, words.data(), environ); error != 0) {
    throw cannot_run(command[0], error);
  }
  on_start();
  const Descriptor ended(static_cast<int>(syscall(SYS_pidfd_open, child, 0)));
  std::vector<OaSample> samples;
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    if (rest(pause, ended.get())) continue;
    // The terminal has already sent an interrupt to both.
    if (const int number = std::exchange(caught_signal, 0); number != 0 && number != SIGINT)
      kill(child, number);
    sampler.collect(samples);
  }
  sampler.add_boundary(now());
  collect_until(sampler, samples, [&] { return !samples.empty(); });
  out.write(printer.range(samples.front()));
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

void sample_periods(OaSampler& sampler, const SamplingOptions& options, SamplePrinter& printer,
                    OutputFile& out) {
  const Nanos period = std::llround(options.period_ms * millisecond);
  std::int64_t left = options.count.value_or(INT64_MAX);
  for (Nanos boundary = now(); left > 0 && caught_signal == 0;) {
    rest(pause);
    for (; period > 0 && boundary < now() + pause; boundary += period) sampler.add_boundary(boundary);
    std::vector<OaSample> samples;
    sampler.collect(samples);
    std::string rows;
    for (const OaSample& sample : samples) {
      if (left-- > 0) rows += printer.row(sample);
    }
    out.write(rows);
  }
}

}  // namespace

int sample_metrics(const Gpu& gpu, const SamplingOptions& options) {
  const auto device = counters::open_oa_device(gpu);
  const auto selection = select_metrics(load_catalogue(*device), options.set, options.metrics);
  std::optional<OutputFile> recording;
  if (!options.recording.empty()) recording.emplace(options.recording, std::span<const std::string>());
  catch_signals();
  const auto sampler = open_sampler(gpu, selection, options, recording ? &*recording : nullptr);
  std::vector<OaSample> early;
  collect_until(*sampler, early, [&] { return sampler->is_running(); });

  SamplePrinter printer(selection, options.json, counters::report_period(device->report_hz(*selection.set)));
  OutputFile out("-", {});
  // What has been recorded is worth keeping, however the run ends.
  const auto keep_recording = [&] {
    if (recording) recording->commit();
  };
  int exit_code = 0;
  if (options.command.empty()) {
    keep_recording();
    sample_periods(*sampler, options, printer, out);
  } else {
    exit_code = sample_command(*sampler, options.command, printer, out, keep_recording);
  }
  sampler->finish();
  out.commit();
  return exit_code;
}

}  // namespace ringside::tools
