#include "tools/counters/counters.hpp"

#include <algorithm>
#include <set>

#include "sampler/base/text.hpp"
#include "sampler/common_metrics.hpp"
#include "sampler/feed/placeholders.hpp"
#include "sampler/sensors/arbiter.hpp"
#include "tools/counters/oa/oa_meter.hpp"
#include "tools/counters/pmu/gauges.hpp"
#include "tools/counters/trace/depth_meter.hpp"

namespace ringside::counters {
namespace {

constexpr Nanos retry_after = 2 * second;

// The PMU comes first, and its busy time is better than what tracepoints give.
void drop_repeats(std::vector<Reading>& readings) {
  std::set<std::string> given;
  std::erase_if(readings, [&](const Reading& reading) {
    return reading.series->is(metrics::engine_busy) && !given.insert(subject_key(*reading.series)).second;
  });
}

// A class's row is enough, unless depths are known for several of its members.
void drop_members(std::vector<Reading>& readings) {
  const auto class_of = [](const Reading& reading) {
    const std::string_view instance = reading.series->instance;
    const bool is_member = reading.series->name.starts_with("engine.") && instance.find('/') != instance.npos;
    return is_member ? std::string(instance.substr(0, instance.find('/'))) : std::string();
  };
  std::map<std::string, int> members_with_depths;
  for (const Reading& reading : readings) {
    if (reading.series->is(metrics::engine_running) || reading.series->is(metrics::engine_in_flight)) {
      ++members_with_depths[class_of(reading)];
    }
  }
  std::erase_if(readings, [&](const Reading& reading) {
    const std::string engine_class = class_of(reading);
    return !engine_class.empty() && members_with_depths[engine_class] < 2;
  });
}

}  // namespace

void Counters::close_unread() {
  std::erase_if(meters_, [](const auto& entry) { return entry.second.use_count() == 1; });
}

bool Counters::poll() {
  close_unread();
  for (const auto& entry : meters_) entry.second->poll();
  return !meters_.empty();
}

template <typename Kind>
std::shared_ptr<Kind> Counters::share(const std::string& key,
                                      const std::function<std::shared_ptr<Kind>()>& open) {
  auto found = meters_.find(key);
  if (found == meters_.end() || found->second->has_failed()) {
    meters_.erase(key);
    found = meters_.emplace(key, open()).first;
  }
  return std::static_pointer_cast<Kind>(found->second);
}

std::unique_ptr<OaReader> Counters::open_oa(const Gpu& gpu, const feed::Interest& interest) {
  std::shared_ptr<const OaCatalogue>& catalogue =
      catalogues_[text("{} {} {}", gpu.id, gpu.driver, gpu.device_id)];
  if (!catalogue) catalogue = load_catalogue(*open_oa_device(gpu));
  const OaSelection selection = select_metrics(catalogue, interest.oa_set, interest.oa_metrics);

  const std::string key = text("{} {}", gpu.id, selection.set->group);
  const auto open = [&] { return std::make_shared<OaMeter>(open_oa_device(gpu), selection); };
  if (const OaSet& active = share<OaMeter>(key, open)->set(); &active != selection.set) {
    if (meters_[key].use_count() > 1) {
      throw std::runtime_error(text("the {} unit is busy with {} for another program: ask for that set",
                                    active.group, active.name));
    }
    meters_.erase(key);
  }
  return std::make_unique<OaReader>(share<OaMeter>(key, open), selection, gpu.id);
}

struct Subscription::Part {
  feed::Placeholders placeholders;
  std::function<std::unique_ptr<Source>(const Gpu&)> open;
  std::unique_ptr<Source> source;
  std::vector<SeriesRef> given;  // those that last had a value
  std::string reason;
  Nanos next_try = 0;
};

Subscription::Subscription(Counters& counters, feed::Interest interest)
    : counters_(counters), interest_(std::move(interest)) {
  const auto pmu = [this](const char* kind, auto open, const Gpu& gpu) {
    return counters_.share<PmuMeter>(text("{} {}", gpu.id, kind), [&] { return open(counters_.host_, gpu); });
  };
  const auto placeholder = [this](const Metric& metric) {
    return std::vector{make_series(metric, Scope::gpu, "pmu", interest_.device)};
  };
  if (interest_.engines) {
    add_part(placeholder(metrics::engine_sema),
             [=](const Gpu& gpu) { return pmu("engines", open_engine_pmu, gpu)->reader(); });
    add_part(feed::depth_placeholders(interest_, "trace"),
             [=, this](const Gpu& gpu) -> std::unique_ptr<Source> {
               const auto engines = counters_.meters_.find(gpu.id + " engines");
               if (engines != counters_.meters_.end() &&
                   static_cast<PmuMeter&>(*engines->second).gives(metrics::engine_runnable)) {
                 return nullptr;
               }
               const auto open = [&] {
                 return std::make_shared<DepthMeter>(counters_.host_, gpu, find_gpus(counters_.host_));
               };
               return counters_.share<DepthMeter>(gpu.id + " trace", open)->reader();
             });
  }
  if (interest_.sensors) {
    add_part(placeholder(metrics::gpu_interrupts),
             [=](const Gpu& gpu) { return pmu("clocks", open_clock_pmu, gpu)->reader(); });
    add_part({make_series(metrics::ram_reads, Scope::system, "pmu")},
             [=](const Gpu& gpu) { return pmu("package", open_package_pmus, gpu)->reader(); });
  }
  if (!interest_.oa_set.empty()) {
    add_part(feed::oa_placeholders(interest_, "oa"),
             [this](const Gpu& gpu) { return counters_.open_oa(gpu, interest_); });
  }
}

Subscription::~Subscription() = default;

void Subscription::add_part(std::vector<SeriesRef> placeholders,
                            std::function<std::unique_ptr<Source>(const Gpu&)> open) {
  parts_.push_back({feed::Placeholders(std::move(placeholders)), std::move(open)});
}

void Subscription::start(Part& part) {
  const std::vector<Gpu> gpus = find_gpus(counters_.host_);
  const auto gpu =
      std::find_if(gpus.begin(), gpus.end(), [&](const Gpu& g) { return g.id == interest_.device; });
  if (gpu == gpus.end()) throw std::runtime_error("the service does not see this GPU");
  if (is_suspended(counters_.host_, *gpu)) throw std::runtime_error("the GPU is suspended");
  part.source = part.open(*gpu);
  part.reason.clear();
  part.next_try = INT64_MAX;
}

void Subscription::sample(Nanos time, const feed::Request& request, Batch& out) {
  Batch batch;
  for (Part& part : parts_) {
    try {
      if (time >= part.next_try) start(part);
      if (auto* oa = dynamic_cast<OaReader*>(part.source.get()))
        oa->add_ranges(request.frames, request.marks);
      const std::size_t first = batch.readings.size();
      if (part.source) part.source->sample(time, batch);
      if (batch.readings.size() > first) part.given.clear();
      for (const Reading& reading : std::span(batch.readings).subspan(first)) {
        if (reading.value && !metrics::is_oa_range(*reading.series)) part.given.push_back(reading.series);
      }
    } catch (const std::exception& error) {
      part.source.reset();
      part.reason = error.what();
      part.next_try = time + retry_after;
      // Or their last values would go on being shown.
      for (const SeriesRef& series : part.given) batch.readings.push_back({series, time, {}, part.reason});
      part.given.clear();
    }
    part.placeholders.explain(time, part.reason, batch);
  }
  drop_repeats(batch.readings);
  if (!interest_.physical_engines) drop_members(batch.readings);
  std::move(batch.readings.begin(), batch.readings.end(), std::back_inserter(out.readings));
}

}  // namespace ringside::counters
