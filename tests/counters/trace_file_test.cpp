#include <doctest/doctest.h>

#include <cmath>

#include "sampler/base/text.hpp"
#include "sampler/common_metrics.hpp"
#include "tests/fake_gpu/machine.hpp"
#include "tests/fake_gpu/queries.hpp"
#include "tests/support/skip.hpp"
#include "tools/counters/trace/depth_readings.hpp"
#include "tools/counters/trace/instance.hpp"
#include "tools/reading/read_file.hpp"

namespace ringside::test {
namespace {

using namespace counters;
using doctest::Approx;

Outcome report_on(const std::string& content) {
  const TempFolder folder;
  write_file(folder / "trace.dat", content);
  return run({ringside_program(), "report", folder / "trace.dat", "--json"});
}

// Of 200 cycles, from the first job's queue event to the last one's end.
double mean_of(double milliseconds_per_cycle) { return 200 * milliseconds_per_cycle / 1999.5; }

double engine_mean(const std::string& json, const char* metric) {
  return query_number(json,
                      text(R"(.engines[] | select(.metric == "{}" and .instance == "render").mean)", metric));
}

TEST_CASE("a scripted .dat gives three depths for each ring") {
  for (const Kernel kernel : {Kernel::scheduler, Kernel::old_scheduler, Kernel::i915}) {
    const std::string json = report_on(TraceScript::standard(kernel).trace_dat(200)).out;
    CHECK(query(json, "[.queues[].name]") == R"(["render","copy"])");
    CHECK(query_number(json, ".queues[0].busy_percent") == Approx(mean_of(600)));
    CHECK(query_number(json, ".queues[0].queued") == Approx(mean_of(1.5)));
    CHECK(query_number(json, ".queues[0].runnable") == Approx(mean_of(5.5)));
    CHECK(query_number(json, ".queues[0].running") == Approx(mean_of(8)));
    CHECK(query_number(json, ".queues[1].queued") == Approx(mean_of(7)));
  }
}

TEST_CASE("where events cannot tell states apart, their sum is given as such") {
  std::string json = report_on(TraceScript::standard(Kernel::amdgpu).trace_dat(200)).out;
  CHECK(query(json, ".queues[0] | [.queued, .runnable]") == "[null,null]");
  CHECK(engine_mean(json, "engine.waiting") == Approx(mean_of(7)));
  json = report_on(TraceScript::standard(Kernel::i915_without_low_level).trace_dat(200)).out;
  CHECK(query(json, ".queues[0] | [.busy_percent, .running]") == "[null,null]");
  CHECK(engine_mean(json, "engine.in_flight") == Approx(mean_of(15)));
}

TEST_CASE("a trace without jobs, or a damaged one, is refused with the cause") {
  CHECK(contains(report_on(TraceScript(Kernel::scheduler).trace_dat(1)).err,
                 "trace-cmd record -e gpu_scheduler"));
  const std::string whole = TraceScript::standard(Kernel::scheduler).trace_dat(200);
  for (const std::size_t size : {std::size_t{40}, std::size_t{2000}, whole.size() / 2}) {
    const Outcome outcome = report_on(whole.substr(0, size));
    CHECK(outcome.exit_code == 1);
    CHECK(contains(outcome.err, "damaged"));
  }
  std::uint32_t random = 7;
  for (int round = 0; round < 60; ++round) {
    std::string damaged = whole;
    for (int change = 0; change < 4; ++change) {
      random = random * 1664525 + 1013904223;
      damaged[10 + (random >> 8) % (round % 2 == 0 ? 2500 : 9000)] = static_cast<char>(random >> 24);
    }
    CHECK(report_on(damaged).exit_code <= 1);
  }
}

TEST_CASE("the scripts' records decode alike by the formats of real kernels") {
  if (lacks_samples()) return;
  for (const auto& [kernel, family, folder] :
       {std::tuple{Kernel::scheduler, EventFamily::scheduler, "linux-6.17"},
        {Kernel::old_scheduler, EventFamily::old_scheduler, "pre-6.17"}}) {
    const TempFolder tracefs;
    fs::create_directory_symlink(samples() / "ftrace/formats" / folder, tracefs / "events");
    EventDecoder decoder(read_formats(tracefs.path(), tracepoints_of(family)).get(), family);
    std::string seen;
    const TraceScript script = TraceScript::standard(kernel);
    for (const ScriptedRecord& record : script.records()) {
      const auto event = decoder.decode({record.bytes, record.size});
      if (event && event->kind == JobEvent::Kind::started) seen += text("{} ", event->ring);
    }
    CHECK(seen == "gfx_0.0.0 gfx_0.0.0 sdma0 ");
    CHECK(decoder.seen_detail() == Detail::waiting);  // those folders lack dma_fence
  }
}

TEST_CASE("the real amdgpu trace gives the reference figures to the nanosecond") {
  if (lacks_samples()) return;
  RingTime gfx;
  std::uint32_t queue = UINT32_MAX, jobs = 0;
  double waiting = 0;
  tools::read_file(samples() / "ftrace/amdgpu-linux4.11-steamvr.dat", {.add = [&](const Batch& batch) {
                     for (const QueueInfo& info : batch.queues)
                       queue = info.name == "render" ? info.id : queue;
                     for (QueueWindow window : batch.windows) {
                       window.queued = window.runnable = 0;
                       if (window.queue == queue) gfx.add(window), jobs += window.submissions;
                     }
                     waiting = value_of(batch, metrics::engine_waiting.name, "render");
                   }});
  CHECK(jobs == 639);
  CHECK(gfx.covered == 2'373'001'137);
  CHECK(std::llround(waiting * 2'373'001'137) == 277'198'963);
  CHECK(gfx.running == 1'920'776'797);
  CHECK(gfx.busy == 1'160'221'398);
}

}  // namespace
}  // namespace ringside::test
