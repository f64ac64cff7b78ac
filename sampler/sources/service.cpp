#include <cstdlib>

#include "sampler/feed/range_inbox.hpp"
#include "sampler/feed/subscriber.hpp"
#include "sampler/sensors/catalogue.hpp"
#include "sampler/sensors/processes.hpp"

namespace ringside {
namespace {

class ServiceSource final : public Source {
 public:
  ServiceSource(std::vector<std::string> sockets, const feed::Interest& interest, const Audience& audience)
      // A game that hides its HUD stays connected, so its counters must lapse soon. A tool just exits.
      : request_{interest, audience.in_game ? second : 60 * second},
        subscriber_(std::move(sockets), interest),
        ranges_(audience.ranges) {}

  void sample(Nanos time, Batch& out) override {
    if (ranges_) ranges_->take(request_);
    subscriber_.ask(time, request_, out);
  }

 private:
  feed::Request request_;
  feed::Subscriber subscriber_;
  std::shared_ptr<feed::RangeInbox> ranges_;
};

void open_service(SourceSetup& setup) {
  std::vector<std::string> sockets = feed::relay_sockets();
  // The service on this machine knows nothing of another's GPU.
  if (setup.host.is_this_machine() || std::getenv(feed::service_variable) != nullptr) {
    sockets.push_back(feed::service_socket());
  }
  if (sockets.empty()) return;
  const feed::Interest interest{.device = setup.gpu->id,
                                .engines = true,
                                .sensors = true,
                                .clients = is_confined(setup.host),
                                .physical_engines = setup.audience.physical_engines,
                                .oa_set = setup.audience.options.oa_set,
                                .oa_metrics = setup.audience.options.oa_metrics};
  setup.add("counters", SensorDemand::summary,
            std::make_shared<ServiceSource>(std::move(sockets), interest, setup.audience));
}

}  // namespace

SourceKind service_source() {
  using namespace metrics;
  return {.name = "service",
          .description = "Perf counters, every process's queue depths and Intel OA counters.",
          .needs = "ringside-service and hardware support",
          .rank = Rank::relayed,
          .metrics = {engine_busy, engine_wait, engine_sema, engine_queued, engine_runnable, engine_waiting,
                      engine_running, engine_in_flight, gpu_clock, gpu_clock_requested, gpu_rc6,
                      gpu_interrupts, gpu_power, gpu_energy, cpu_power, ram_reads, ram_writes, oa_counters},
          .open = open_service};
}

}  // namespace ringside
