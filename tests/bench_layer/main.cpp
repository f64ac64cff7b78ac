// What Ringside adds to a game, beside MangoHud and Mesa's overlay. docs/performance.md has the method.
// Arguments: all, rounds=N, only=<part of a row's name>.
#include <cstdio>
#include <cstdlib>

#include "tests/bench_layer/contest.hpp"

namespace ringside::test {
namespace {

using Layer = Entrant::Layer;
constexpr std::size_t ours = 1, mangohud = 2, mesa = 3, bare_loop = 4;
// A render-thread ratio that misses still counts if Ringside is this close to the bare loop.
constexpr double near_the_floor = 3 * microsecond;

class Bench {
 public:
  explicit Bench(const Options& options)
      : only_(options.word("only")), rounds_(static_cast<int>(options.number("rounds", 7))) {}

  void targets() {
    row("Cost added", "Ringside", "MangoHud", "Mesa", "ratio", "target", "");
    render_thread("1 submit, flat out", "", 1.0 / 3);
    render_thread("1 submit, 144 fps", "fps=144", 1.0 / 3);
    render_thread("20 submits, 5,000 commands, flat out", "submits=20 commands=5000", 0.5);
    render_thread("20 submits, 5,000 commands, 144 fps", "submits=20 commands=5000 fps=144", 0.5);
    capturing();
    hidden();
    first_frame();
    memory();
  }

  void other_uses() {
    std::puts("");
    row("Other uses, at 144 fps", "thread", "own threads", "process", "", "", "");
    for (const char* preset : {"minimal", "detailed", "timeline"})
      other(text("preset={}", preset), Driver::lavapipe, "", text("preset={}", preset));
    other("4K", Driver::lavapipe, "width=3840 height=2160", "");
    other("20 submits, fake driver", Driver::fake, "submits=20", "");
    other("200 submits, fake driver", Driver::fake, "submits=200", "");
    other("200 submits, detail=full, fake driver", Driver::fake, "submits=200", "detail=full");
    other("4 threads of 5 submits, fake driver", Driver::fake, "submits=20 threads=4", "");
  }

  bool all_met = true, any_at_floor = false;

 private:
  static std::string micros(double nanos) { return text("{:.1f} µs", nanos / 1e3); }
  static std::string millis(double nanos) { return text("{:.1f} ms", nanos / 1e6); }
  static std::string percent(double ppm) { return text("{:.2f}%", ppm / 1e4); }
  static std::string mebibytes(double kib) { return text("{:.1f} MB", kib / 1024); }

  static void row(const std::string& name, const std::string& a, const std::string& b, const std::string& c,
                  const std::string& ratio, const std::string& target, const std::string& verdict) {
    std::puts(text("{:<46}{:>10}{:>12}{:>11}{:>7}{:>9}  {}", name, a, b, c, ratio, target, verdict).c_str());
    std::fflush(stdout);
  }

  bool wanted(const std::string& name) const { return contains(name, only_); }
  std::string verdict(bool met) { return all_met &= met, met ? "met" : "MISSED"; }

  void against_peers(const std::string& name, const Contest& contest, const char* key, double target,
                     std::string (*show)(double)) {
    const bool with_mesa = contest.has(mesa), with_floor = contest.has(bare_loop);
    const double cheapest =
        std::min(contest.added(mangohud, key), contest.added(with_mesa ? mesa : mangohud, key));
    const double ratio = contest.added(ours, key) / cheapest;
    const bool met = cheapest > 0 && ratio <= target;
    const bool at_floor = !met && with_floor && contest.added(ours, key, bare_loop) <= near_the_floor;
    any_at_floor |= at_floor;
    row(name, show(contest.added(ours, key)), show(contest.added(mangohud, key)),
        with_mesa ? show(contest.added(mesa, key)) : "", text("{:.2f}", ratio), text("{:.2f}", target),
        at_floor ? "missed, at the floor" : verdict(met));
    if (with_floor)
      row("    more than a bare loop of the same calls", show(contest.added(ours, key, bare_loop)), "", "",
          "", "", "");
  }

  void against_limit(const std::string& name, double value, double limit, std::string (*show)(double)) {
    row(name, show(value), "", "", "", show(limit), verdict(value <= limit));
  }

  void render_thread(const std::string& name, const std::string& workload, double target) {
    if (!wanted(name)) return;
    // Many short runs where they suffice: a virtual machine's speed can change every few seconds.
    const bool paced = contains(workload, "fps");
    std::vector<Entrant> entrants{{Layer::ringside}, {Layer::mangohud}, {Layer::mesa}};
    if (test_driver().empty()) entrants.push_back({Layer::bare_loop});  // it makes lavapipe's calls
    const Contest contest(Driver::lavapipe, text("warm_ms=400 ms={} {}", paced ? 2100 : 200, workload),
                          entrants, paced ? rounds_ : 4 * rounds_ + 1);
    against_peers(name, contest, "mean_ns", target, micros);
    against_peers("  99th percentile", contest, "p99_ns", 0.5, micros);
    if (paced)
      against_limit("  our own threads, of a core", contest.figure(ours, "own_threads_ppm"), 5000, percent);
    row("  whole process, mostly lavapipe's drawing", micros(contest.added(ours, "process_ns")),
        micros(contest.added(mangohud, "process_ns")), micros(contest.added(mesa, "process_ns")), "", "", "");
    const Contest recorded(Driver::lavapipe, "warm_ms=1000 ms=1000 " + workload,
                           {{Layer::ringside, "", true}}, 1);
    row("  submissions measured", percent(recorded.coverage * 1e6), "", "", "", percent(1e6),
        verdict(recorded.coverage == 1));
  }

  void capturing() {
    if (!wanted("Capturing")) return;
    // MangoHud's log starts after a second.
    const Contest contest(Driver::lavapipe, "warm_ms=1300 ms=300",
                          {{Layer::ringside, "", true}, {Layer::mangohud, "", true}}, 2 * rounds_ + 1);
    against_peers("Capturing, against logging every frame", contest, "mean_ns", 1.0 / 3, micros);
  }

  void hidden() {
    if (!wanted("Hidden")) return;
    const Contest contest(Driver::fake, "warm_ms=300 ms=500", {{Layer::ringside, "visible=false"}}, rounds_);
    against_limit("Hidden, on the fake driver", contest.added(ours, "mean_ns"), 1000,
                  [](double nanos) { return text("{:.2f} µs", nanos / 1e3); });
  }

  void first_frame() {
    if (!wanted("Delay")) return;
    const Contest contest(Driver::lavapipe, "ms=0", {{Layer::ringside}, {Layer::mangohud}, {Layer::mesa}},
                          3 * rounds_);
    against_peers("Delay to the first frame", contest, "first_frame_ns", 0.5, millis);
  }

  void memory() {
    if (!wanted("Memory")) return;
    const Contest contest(Driver::fake, "warm_ms=6000 frames=1000000 fps=50000",
                          {{Layer::ringside, "recorder=off"}, {Layer::ringside}}, 1);
    against_limit("Memory, on the fake driver", contest.added(ours, "resident_kib"), 8 * 1024, mebibytes);
    against_limit("  its growth over a million frames", contest.added(ours, "growth_kib"), 512, mebibytes);
    against_limit("  the flight recorder's",
                  contest.added(2, "resident_kib") - contest.added(ours, "resident_kib"), 16 * 1024,
                  mebibytes);
  }

  void other(const std::string& name, Driver driver, const std::string& workload,
             const std::string& settings) {
    if (!wanted(name)) return;
    const Contest contest(driver, "warm_ms=700 ms=2000 fps=144 " + workload, {{Layer::ringside, settings}},
                          3);
    row(name, micros(contest.added(ours, "mean_ns")), percent(contest.figure(ours, "own_threads_ppm")),
        micros(contest.added(ours, "process_ns")), "", "", "");
  }

  std::string only_;
  int rounds_;
};

}  // namespace
}  // namespace ringside::test

int main(int argc, char** argv) try {
  using namespace ringside::test;
  Options options;
  for (int i = 1; i < argc; ++i) options.add(argv[i]);
  if (fs::exists(current_vulkan())) setenv("RINGSIDE_TEST_STACK", "current", 0);
  const bool current = test_stack() == "current";
  const std::string lavapipe = current ? "a current lavapipe" : "the system's lavapipe";
  std::puts(ringside::text("On {}, {}, 1080p.\n", test_driver().empty() ? lavapipe : test_driver(),
                           current ? "headless" : "under Xvfb")
                .c_str());
  Bench bench(options);
  bench.targets();
  if (options.has("all")) bench.other_uses();
  std::puts(!bench.all_met       ? "\nSome targets were missed. The figures need an otherwise idle machine."
            : bench.any_at_floor ? "\nEvery target is met, or missed within 3 µs of the bare loop."
                                 : "\nEvery target is met.");
  return bench.all_met ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
