#include "sampler/timeline.hpp"

#include <doctest/doctest.h>

#include <random>

using namespace ringside;

namespace {

constexpr Nanos ms = millisecond;
using Points = std::vector<SyncPoint>;

struct Script {
  explicit Script(bool serial = true) : timeline({.serial = serial}) {
    timeline.add_queue(0, 0);
    timeline.add_queue(1, 0);
  }

  Timeline::Ticket submit(std::uint32_t queue, Nanos time, const Points& waits = {},
                          const Points& signals = {}, Work::Kind kind = Work::Kind::timed,
                          bool external = false) {
    return timeline.submit({kind, queue, queue, 0, time, external, waits, signals});
  }

  void run(Timeline::Ticket ticket, Nanos start, Nanos finish) {
    timeline.start(ticket, start);
    timeline.finish(ticket, finish);
  }

  QueueWindow total(std::uint32_t queue) const {
    QueueWindow sum;
    for (const QueueWindow& window : out.windows) {
      if (window.queue != queue) continue;
      for (const auto field : {&QueueWindow::covered, &QueueWindow::queued, &QueueWindow::runnable,
                               &QueueWindow::running, &QueueWindow::busy}) {
        sum.*field += window.*field;
      }
      sum.submissions += window.submissions;
      sum.measured += window.measured;
    }
    return sum;
  }

  Timeline timeline;
  Batch out;
};

}  // namespace

TEST_CASE("work lined up is runnable, and a start that ran ahead is raised") {
  Script script;
  const auto first = script.submit(0, 0), next = script.submit(0, 0);
  script.run(first, 0, 30 * ms);
  script.run(next, 25 * ms, 60 * ms);
  script.timeline.advance(100 * ms, script.out);
  CHECK(script.total(0).queued == 0);
  CHECK(script.total(0).runnable == 30 * ms);
  CHECK(script.total(0).running == 60 * ms);
  CHECK(script.total(0).busy == 60 * ms);
}

TEST_CASE("a wait before its signal is queued, and so is the work behind it") {
  Script script;
  const auto waiter = script.submit(0, 0, {{7, 2}}), behind = script.submit(0, 10 * ms);
  script.run(script.submit(1, 20 * ms, {}, {{7, 5}}), 20 * ms, 40 * ms);
  script.run(waiter, 45 * ms, 50 * ms);
  script.run(behind, 50 * ms, 55 * ms);
  script.timeline.advance(100 * ms, script.out);
  CHECK(script.total(0).queued == 40 * ms + 30 * ms);
  CHECK(script.total(0).runnable == 5 * ms + 10 * ms);
}

TEST_CASE("an empty batch passes a signal on without counting as work") {
  Script script;
  const auto waiter = script.submit(0, 0, {{2, 1}});
  script.submit(1, 0, {{1, 1}}, {{2, 1}}, Work::Kind::empty);
  script.timeline.signal({1, 1}, 30 * ms);
  script.run(waiter, 32 * ms, 40 * ms);
  script.timeline.advance(100 * ms, script.out);
  CHECK(script.total(0).queued == 30 * ms);
  CHECK(script.total(0).runnable == 2 * ms);
  CHECK(script.total(1).submissions == 0);
  CHECK(script.total(1).queued == 0);
}

TEST_CASE("a wait with no timestamp is never runnable") {
  Script script;
  SUBCASE("on the display") {
    script.run(script.submit(0, 0, {}, {}, Work::Kind::timed, true), 9 * ms, 10 * ms);
  }
  SUBCASE("on untimed work") {
    script.submit(1, 0, {}, {{3, 1}}, Work::Kind::untimed);
    script.run(script.submit(0, 0, {{3, 1}}), 9 * ms, 10 * ms);
  }
  SUBCASE("behind an empty batch") {
    script.submit(0, 0, {{3, 1}}, {}, Work::Kind::empty);
    script.run(script.submit(0, 0), 9 * ms, 10 * ms);
  }
  script.timeline.advance(100 * ms, script.out);
  CHECK(script.total(0).queued == 9 * ms);
  CHECK(script.total(0).runnable == 0);
  CHECK(script.out.submissions.at(0).external_wait);
}

TEST_CASE("a wait for a value that has no time is not matched with a later value") {
  Script script;
  SUBCASE("signalled by untimed work") { script.submit(1, 0, {}, {{3, 10}}, Work::Kind::untimed); }
  SUBCASE("signalled from outside") {}
  script.run(script.submit(0, 0, {{3, 10}}, {{3, 11}}), 2 * ms, 10 * ms);
  script.run(script.submit(0, 20 * ms, {{3, 10}}), 21 * ms, 22 * ms);
  script.timeline.advance(100 * ms, script.out);
  CHECK(script.total(0).busy == 9 * ms);
  CHECK(script.total(0).queued == 2 * ms);
  CHECK(script.total(0).runnable == 1 * ms);
}

TEST_CASE("a hung GPU does not look idle, and nothing is counted twice when it recovers") {
  Script script;
  const auto hung = script.submit(0, 0), behind = script.submit(0, 0);
  script.timeline.start(hung, 0);
  script.timeline.advance(1200 * ms, script.out);
  CHECK(script.total(0).covered == 1000 * ms);
  CHECK(script.total(0).busy == 1000 * ms);
  CHECK(script.total(0).runnable == 1000 * ms);
  script.timeline.finish(hung, 1250 * ms);
  script.run(behind, 1250 * ms, 1260 * ms);
  script.timeline.advance(1300 * ms, script.out);
  CHECK(script.total(0).busy == 1260 * ms);
  CHECK(script.total(0).runnable == 1250 * ms);
}

TEST_CASE("jobs of several streams overlap on one ring: running adds up and busy is the union") {
  Script script(false);
  script.run(script.timeline.submit({.stream = 1}), 0, 40 * ms);
  script.run(script.timeline.submit({.stream = 2}), 20 * ms, 50 * ms);
  script.timeline.advance(100 * ms, script.out);
  CHECK(script.total(0).running == 70 * ms);
  CHECK(script.total(0).busy == 50 * ms);
}

TEST_CASE("coverage follows the frames that were measured, and the HUD's work stays out") {
  Script script;
  script.timeline.set_measuring(false, 20 * ms);
  script.submit(0, 30 * ms, {}, {}, Work::Kind::untimed);
  script.timeline.set_measuring(true, 70 * ms);
  script.run(script.submit(0, 70 * ms), 70 * ms, 80 * ms);
  script.run(script.submit(0, 80 * ms, {}, {}, Work::Kind::hud), 80 * ms, 90 * ms);
  script.timeline.advance(100 * ms, script.out);
  CHECK(script.total(0).covered == 50 * ms);
  CHECK(script.total(0).busy == 10 * ms);
  CHECK(script.total(0).submissions == 2);
  CHECK(script.total(0).measured == 1);
}

TEST_CASE("the three depths add up to the outstanding work, whenever the timeline is advanced") {
  for (unsigned seed = 0; seed < 50; ++seed) {
    std::mt19937 random(seed);
    struct Job {
      Timeline::Ticket ticket;
      Nanos start, finish;
      bool reported = false;
    };
    Script script;
    std::vector<Job> jobs;
    Nanos time = 0, outstanding = 0, executing = 0, held = 0;
    Nanos free_at[2] = {0, 0}, eligible[2] = {0, 0};
    const auto report = [&] {
      for (Job& job : jobs) {
        if (job.reported) continue;
        if (job.start <= time) script.timeline.start(job.ticket, job.start);
        if ((job.reported = job.finish <= time)) script.timeline.finish(job.ticket, job.finish);
      }
      script.timeline.advance(time, script.out);
    };
    for (std::uint64_t id = 0; id < 100; ++id) {
      time += static_cast<Nanos>(random() % 40) * ms;
      const std::uint32_t queue = random() % 2;
      Points waits;
      eligible[queue] = std::max(eligible[queue], time);
      if (id > 0 && random() % 2 == 0) {
        waits.push_back({random() % id, 1});
        eligible[queue] = std::max(eligible[queue], jobs[static_cast<std::size_t>(waits[0].object)].finish);
      }
      const Nanos start = std::max(eligible[queue], free_at[queue]);
      free_at[queue] = start + static_cast<Nanos>(1 + random() % 60) * ms;
      jobs.push_back({script.submit(queue, time, waits, {{id, 1}}), start, free_at[queue]});
      outstanding += free_at[queue] - time;
      executing += free_at[queue] - start;
      held += eligible[queue] - time;
      if (random() % 3 == 0) report();
    }
    time = std::max(free_at[0], free_at[1]) + second;
    report();
    const QueueWindow a = script.total(0), b = script.total(1);
    CAPTURE(seed);
    CHECK(a.queued + a.runnable + a.running + b.queued + b.runnable + b.running == outstanding);
    CHECK(a.busy + b.busy == executing);
    CHECK(a.queued + b.queued == held);
  }
}
