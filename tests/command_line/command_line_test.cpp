#include <doctest/doctest.h>

#include "sampler/base/text.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/process.hpp"
#include "tools/command.hpp"

using namespace ringside;
using namespace ringside::test;

namespace {

Outcome type(Words words, const Environment& environment = {}) {
  words.insert(words.begin(), ringside_program());
  return run(words, environment);
}

void check_help(const tools::Command& command, const Words& path) {
  std::string name = "ringside";
  for (const std::string& word : path) name += " " + word;
  Words asking = path;
  asking.emplace_back("--help");
  const Outcome help = type(asking);
  INFO(name, "\n", help.out);
  CHECK(help.exit_code == 0);
  const std::size_t examples = help.out.find("\nExample");
  REQUIRE(examples != std::string::npos);
  CHECK(contains(help.out.substr(examples), name));
  for (const auto line : split(std::string_view(help.out).substr(0, examples), '\n'))
    CHECK(line.size() <= 80);
  for (const tools::Command& child : command.subcommands) {
    asking.back() = child.name;
    check_help(child, asking);
  }
}

}  // namespace

TEST_CASE("every --help fits a terminal, and has an example of its own command") {
  check_help(tools::whole_program(), {});
}

TEST_CASE("the usual mistakes say what to do next") {
  const TempFolder folder;
  const std::string notes = folder / "notes.txt";
  write_file(notes, "notes\n");
  const struct {
    Words typed;
    int exit_code;
    std::string advice;
  } mistakes[] = {
      {{"reprot", "game.zst"}, 2, "no command 'reprot'. These are:\n  compare ctl demo"},
      {{"ctl", "hdie"}, 2, "no command 'hdie'. These are:\n  list show hide"},
      {{"top", "--fast"}, 2, "no option --fast.\nExample: ringside top\n"},
      {{"report", "my", "game.zst"}, 2, "'game.zst' is one argument too many. Put quotes"},
      {{"ctl", "mark"}, 2, "Example: ringside ctl mark "},
      {{"run", "true", "--fullscreen"}, 2, "no option --fullscreen. Put -- before"},
      {{"run", "--", folder / "missing"}, 1, "Install it or give its path"},
      {{"run", "--", notes}, 1, "chmod +x"},
      {{"run", "--", folder / "Game.EXE"}, 1, "Put wine before"},
      {{"run", "--", "DXVK_HUD=1", "true"}, 1, "Set variables before"},
      {{"doctor", "--bundle", notes + "/bundle"}, 1, "Check the path"},
      {{"demo"}, 1, "Run this on a desktop"},
  };
  for (const auto& mistake : mistakes) {
    const Outcome outcome =
        type(mistake.typed, {{"DISPLAY", {}}, {"WAYLAND_DISPLAY", {}}, {"XDG_RUNTIME_DIR", folder.path()}});
    INFO(mistake.advice, "\n", outcome.err);
    CHECK(outcome.exit_code == mistake.exit_code);
    CHECK(contains(outcome.err, mistake.advice));
  }
}

TEST_CASE("run says so when the capture will not get the name that was asked for") {
  const TempFolder folder;
  const std::string capture = folder / "run.jsonl.zst";
  CHECK(type({"run", "--capture", capture, "--", "true"}).err.empty());
  CHECK(type({"run", "--capture", folder.path(), "--", "true"}).err.empty());
  write_file(capture, "an earlier run");
  CHECK(contains(type({"run", "--capture", capture, "--", "true"}).err, capture + " exists and is kept"));
}
