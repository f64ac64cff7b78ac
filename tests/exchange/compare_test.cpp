#include <doctest/doctest.h>
#include <simdjson.h>

#include "sampler/base/text.hpp"
#include "tests/exchange/logs.hpp"

namespace ringside::test {
namespace {

struct Runs {
  // Frames of `ms`, 10% over and under by turns.
  std::string log(std::string_view name, double ms, int frames = 1000,
                  std::string_view game = "game.exe") const {
    std::string rows = "Application,MsBetweenPresents\n";
    for (int frame = 0; frame < frames; ++frame)
      rows += text("{},{:.4f}\n", game, ms * (frame % 2 == 0 ? 1.1 : 0.9));
    write_file(folder / name, rows);
    return folder / name;
  }

  TempFolder folder;
  std::string base = log("base.csv", 10), same = log("same.csv", 10, 1500), fast = log("fast.csv", 8),
              slow = log("slow.csv", 12.5);
};

TEST_CASE_FIXTURE(Runs, "each run is set against the first, in text and in JSON") {
  const Words command{"compare", base, same, fast, slow, log("brief.csv", 5, 20)};
  const Outcome shown = run_ringside(command);
  INFO(shown.out, shown.err);
  CHECK(shown.exit_code == 0);
  for (const char* words :
       {"within noise", "125.0", "+25.0%", "faster", "-20.0%", "slower", "too few frames", "slowest 1%"})
    CHECK(contains(shown.out, words));

  simdjson::dom::parser parser;
  const simdjson::dom::element json = parser.parse(run_ringside({"compare", base, fast, "--json"}).out);
  CHECK(json.at_pointer("/runs/0/fps_change").is_null());
  CHECK(double(json.at_pointer("/runs/1/report/fps/mean")) == doctest::Approx(125));
  CHECK(double(json.at_pointer("/runs/1/fps_change/percent")) == doctest::Approx(25));
  CHECK(double(json.at_pointer("/runs/1/fps_change/interval_95/0")) < 25);
  CHECK(double(json.at_pointer("/runs/1/fps_change/interval_95/1")) > 25);
  CHECK(std::string_view(json.at_pointer("/runs/1/fps_change/outcome")) == "faster");
}

TEST_CASE_FIXTURE(Runs, "--fail-below sets an exit code of its own") {
  CHECK(run_ringside({"compare", base, same, fast, "--fail-below", "100"}).exit_code == 0);
  CHECK(run_ringside({"compare", base, slow, "--fail-below", "79.5"}).exit_code == 0);
  const Outcome failed = run_ringside({"compare", base, fast, slow, "--fail-below", "95%"});
  CHECK(failed.exit_code == 3);
  CHECK(contains(failed.out, "slower; FAILS, under 95% of A"));
  for (const char* slip : {"0.95", "5", "-5", "most"})
    CHECK(contains(run_ringside({"compare", base, slow, text("--fail-below={}", slip)}).err,
                   "--fail-below 95"));
}

TEST_CASE_FIXTURE(Runs, "a comparison that cannot be made says why, and harms no file") {
  CHECK(contains(run_ringside({"compare", base}).err, "two files"));
  CHECK(contains(run_ringside({"compare", base, folder / "missing.csv"}).err, "missing.csv"));
  const std::string before = read_file(base);
  CHECK(contains(run_ringside({"compare", "--html", base, fast, slow}).err, "would replace"));
  CHECK(contains(run_ringside({"report", "--html", base, fast}).err, "would replace"));
  CHECK(read_file(base) == before);
}

TEST_CASE_FIXTURE(Runs, "names stay text in a terminal and on the page") {
  const std::string hostile =
      log("<img src=x>\x1b[2J.csv", 9, 1000, "</title><script>document.write('run'+'ning')</script>\x1b[2J");
  const Outcome shown = run_ringside({"compare", hostile, base, "--html", folder / "page.html"});
  CHECK(shown.exit_code == 0);
  CHECK(!contains(shown.out, "\x1b"));
  const std::string page = read_file(folder / "page.html");
  CHECK(!contains(page, "<script"));
  CHECK(!contains(page, "<img"));
  CHECK(contains(page, "-10.0%"));
  CHECK(contains(page, "<polyline"));
}

}  // namespace
}  // namespace ringside::test
