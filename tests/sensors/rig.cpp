#include "tests/sensors/rig.hpp"

#include <algorithm>
#include <cmath>

#include "sampler/client_table.hpp"

namespace ringside::test {

void Latest::add(const Batch& batch) {
  for (const Reading& reading : batch.readings)
    readings[{reading.series->name, reading.series->instance}] = reading;
  if (!batch.client_lists.empty()) clients = batch.client_lists.back();
}

bool Latest::has(const Metric& metric, const std::string& instance) const {
  return readings.contains({std::string(metric.name), instance});
}

double Latest::value(const Metric& metric, const std::string& instance) const {
  return has(metric, instance) ? readings.at({std::string(metric.name), instance}).value.value_or(NAN) : NAN;
}

std::string Latest::reason(const Metric& metric, const std::string& instance) const {
  return has(metric, instance) ? readings.at({std::string(metric.name), instance}).reason : "no such series";
}

double Latest::busy(std::uint64_t client, std::string_view engine) const {
  for (const Client& candidate : clients.clients) {
    const Client::Engine* found = candidate.id == client ? find_engine(candidate, engine) : nullptr;
    if (found != nullptr) return found->busy_percent.value_or(NAN);
  }
  return NAN;
}

Sources::Sources(ScriptedHost& host, const Audience& audience) : gpus(find_gpus(host)), host_(host) {
  REQUIRE(!gpus.empty());
  for (const SourceKind& kind : catalogue()) {
    if (kind.rank == Rank::relayed || (kind.attachment == Attachment::gpu && !kind.serves(gpus[0]))) continue;
    SourceSetup setup{host, audience, gpus, kind.attachment == Attachment::gpu ? gpus.data() : nullptr,
                      kind.name};
    kind.open(setup);
    for (Sensor& sensor : setup.sensors) {
      // Whatever a source gives, it must have declared.
      sensor.sample = [declared = kind.metrics, read = sensor.sample](Nanos time, Batch& out) {
        read(time, out);
        for (const Reading& reading : out.readings) {
          const auto same = [&](const Metric& metric) { return reading.series->is(metric); };
          if (std::none_of(declared.begin(), declared.end(), same))
            FAIL_CHECK("undeclared: ", reading.series->name);
          if (reading.value.has_value() != reading.reason.empty())
            FAIL_CHECK("no reason for ", reading.series->name);
        }
      };
      sensors.emplace_back(kind.rank, std::move(sensor));
    }
    add({.readings = setup.absent});
  }
  sample(0);
}

void Sources::sample(Nanos later) {
  const Nanos time = host_.time += later;
  for (std::size_t i = 0; i < sensors.size(); ++i) {
    Batch batch;
    sensors[i].second.sample(time, batch);
    arbiter_.offer({i + 1, sensors[i].first, INT64_MAX}, batch);
  }
  Batch winners;
  arbiter_.take(time, winners);
  add(winners);
}

}  // namespace ringside::test
