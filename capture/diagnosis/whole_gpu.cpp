#include "capture/diagnosis/whole_gpu.hpp"

#include "sampler/base/text.hpp"
#include "sampler/common_metrics.hpp"

namespace ringside::diagnosis {
namespace {

constexpr std::size_t most_samples = 128, most_limits = 64, most_rivals = 32, longest_name = 64;
constexpr Nanos stale_after = 2 * second;

template <typename Sample>
void append(std::deque<Sample>& samples, Sample sample) {
  if (samples.size() == most_samples) samples.pop_front();
  samples.push_back(std::move(sample));
}

// The last sample before a hitch and the first one after it. Those between cover it too.
template <typename Sample>
auto around(const std::deque<Sample>& samples, const Hitch& hitch) {
  const auto first_from = [&](Nanos time) {
    return std::find_if(samples.begin(), samples.end(), [time](const Sample& s) { return s.time >= time; });
  };
  auto before = first_from(hitch.begin), after = first_from(hitch.begin + hitch.duration);
  if (before == samples.begin()) return std::pair(samples.end(), samples.end());
  return std::pair(before - 1, after == samples.end() ? after : after + 1);
}

}  // namespace

void WholeGpu::add(const Reading& reading) {
  if (!reading.value || !reading.series) return;
  const Series& series = *reading.series;
  if (series.scope != Scope::gpu) return;
  const Sample sample{reading.time, *reading.value};
  if (series.is(metrics::gpu_busy)) {
    if (is_ours(series.device)) append(busy_, sample);
  } else if (series.is(metrics::gpu_clock)) {
    if (is_ours(series.device)) append(clock_, sample);
  } else if (series.is(metrics::gpu_throttled) && is_ours(series.device)) {
    const std::string_view name = std::string_view(series.instance).substr(0, longest_name);
    auto limit = std::find_if(limits_.begin(), limits_.end(), [&](const Limit& l) { return l.name == name; });
    if (limit == limits_.end()) {
      if (limits_.size() == most_limits) return;
      limit = limits_.insert(limit, {std::string(name), {}});
    }
    append(limit->samples, sample);
  }
}

void WholeGpu::add(const ClientList& list) {
  if (list.scope == Scope::game) return;
  Rivals rivals{list.time, {}};
  for (const Client& client : list.clients) {
    if (client.is_game || !is_ours(client.device)) continue;
    double percent = 0;
    // Video engines run beside the game's work and take no time from it.
    for (const Client::Engine& engine : client.engines)
      if (!engine.name.starts_with("video")) percent = std::max(percent, engine.busy_percent.value_or(0));
    if (percent <= 0) continue;
    const auto same = std::find_if(rivals.clients.begin(), rivals.clients.end(),
                                   [&](const Rival& rival) { return rival.pid == client.pid; });
    if (same != rivals.clients.end())
      same->share = std::min(1.0, same->share + percent / 100);
    else if (rivals.clients.size() < most_rivals)
      rivals.clients.push_back(
          {client.pid, client.name.substr(0, longest_name), std::min(1.0, percent / 100)});
  }
  append(rivals_, std::move(rivals));
}

std::optional<double> WholeGpu::busy_share(Span span) const {
  double sum = 0;
  int count = 0;
  for (auto sample = busy_.rbegin(); sample != busy_.rend(); ++sample) {
    if (sample->time > span.end + settling_time) continue;
    if (sample->time < span.begin && (count > 0 || sample->time < span.begin - stale_after)) break;
    sum += std::clamp(sample->value, 0.0, 100.0);
    ++count;
  }
  return count > 0 ? std::optional(sum / count / 100) : std::nullopt;
}

bool WholeGpu::has_reported(Nanos time) const {
  const auto reached = [time](const auto& samples) {
    return samples.empty() || samples.back().time >= time || samples.back().time < time - stale_after;
  };
  return reached(rivals_) && std::all_of(limits_.begin(), limits_.end(),
                                         [&](const Limit& limit) { return reached(limit.samples); });
}

void WholeGpu::explain(Hitch& hitch, Nanos excess) const {
  if (!blame_rival(hitch, excess) && hitch.cause == Cause::gpu) blame_limit(hitch);
}

// A compositor is always there, so only GPU time beyond a client's own habit counts.
bool WholeGpu::blame_rival(Hitch& hitch, Nanos excess) const {
  const auto [before, end] = around(rivals_, hitch);
  if (before == end) return false;
  const auto share_in = [](const Rivals& list, std::int32_t pid) {
    for (const Rival& rival : list.clients)
      if (rival.pid == pid) return rival.share;
    return 0.0;
  };
  const Rival* culprit = nullptr;
  Nanos most = excess / 2;
  for (auto list = before + 1; list != end; ++list) {
    for (const Rival& rival : list->clients) {
      double habit = share_in(*before, rival.pid);
      if (before != rivals_.begin()) habit = std::min(habit, share_in(before[-1], rival.pid));
      // Less than a doubling is within the noise of a steady client.
      if (rival.share < 2 * habit) continue;
      Nanos extra = 0;
      for (auto part = before + 1; part != end; ++part)
        extra += scaled(part->time - part[-1].time, std::max(0.0, share_in(*part, rival.pid) - habit));
      if (extra <= most) continue;
      most = extra;
      culprit = &rival;
    }
  }
  if (!culprit) return false;
  hitch.cause = Cause::other_client;
  hitch.evidence = text("{} (pid {}) took {:.0f} ms of GPU time", printable(culprit->name), culprit->pid,
                        to_milliseconds(most));
  return true;
}

// Many GPUs sit at their power limit all the time, so a limit counts only as it sets in and lowers the clock.
void WholeGpu::blame_limit(Hitch& hitch) const {
  std::string drop;
  if (const auto [before, end] = around(clock_, hitch); end - before > 1) {
    const auto lowest =
        std::min_element(before + 1, end, [](Sample a, Sample b) { return a.value < b.value; });
    if (lowest->value > 0.9 * before->value) return;
    drop = text(", {:.0f} to {:.0f} MHz", before->value, lowest->value);
  }
  for (const Limit& limit : limits_) {
    const auto [before, end] = around(limit.samples, hitch);
    if (before == end || before->value > 0) continue;
    if (std::none_of(before + 1, end, [](Sample sample) { return sample.value > 0; })) continue;
    hitch.cause = Cause::throttle;
    hitch.evidence =
        text("GPU throttled ({}){}", limit.name.empty() ? "no reason given" : printable(limit.name), drop);
    return;
  }
}

}  // namespace ringside::diagnosis
