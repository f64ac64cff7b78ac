#include <doctest/doctest.h>

#include "layer/settings/parser.hpp"
#include "layer/settings/table.hpp"
#include "sampler/base/text.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/process.hpp"
#include "tests/support/skip.hpp"

using namespace ringside;
using namespace ringside::test;

namespace {

std::string shared_file(std::string_view name) { return product_tree() / "share" / name; }

// `complete` gives a shell's offers for a command line.
void check_completions(const std::function<std::string(const std::string&)>& complete) {
  CHECK(contains(complete("ringside rep"), "report"));
  CHECK(contains(complete("ringside ctl --json ca"), "capture"));
  CHECK(contains(complete("ringside ctl capture --dur"), "--duration"));
  CHECK(contains(complete("ringside ctl preset ti"), "timeline"));
  CHECK_FALSE(contains(complete("ringside ctl hide --dur"), "--duration"));
}

}  // namespace

TEST_CASE("the generated pages in docs/ are current") {
  for (const std::string name : {"commands.md", "metrics.md", "settings.md"}) {
    const bool current =
        read_file(source_tree() / "docs" / name) == read_file(shared_file("doc/ringside/" + name));
    CHECK_MESSAGE(current, name, " is out of date; run cmake --build build --target pages");
  }
}

TEST_CASE("the example settings are valid with every line switched on, and are the defaults") {
  const std::string example = read_file(shared_file("doc/ringside/ringside.conf"));
  std::string file;
  for (const auto line : split(example, '\n'))
    file.append(line.substr(line.starts_with("# ") || line.empty() ? 0 : 1)).append("\n");
  ParsedSettings parsed = parse_settings({.game = "vkcube", .file = file});
  CHECK(parsed.mistakes.empty());
  Settings defaults;
  for (const Setting& setting : setting_table()) {
    CHECK(contains(file, text("\n{}=", setting.key)));
    CHECK(current_value(setting.field(parsed.settings)) == current_value(setting.field(defaults)));
  }
}

TEST_CASE("the man page renders without a warning") {
  if (lacks_program("man")) return;
  const Outcome page = run({"man", "--warnings", "--local-file", shared_file("man/man1/ringside.1")},
                           {{"LC_ALL", "C.UTF-8"}, {"MANWIDTH", "100"}});
  CHECK(page.err == "");
  CHECK(contains(page.out, "ringside ctl mark 'boss fight'"));
  CHECK(contains(page.out, "hotkey_hud=Ctrl+Shift+O"));
}

TEST_CASE("bash completes commands, options and choices") {
  check_completions([](const std::string& line) {
    return run({"bash", "-c",
                R"(. "$0"; COMP_WORDS=($1); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _ringside; echo "${COMPREPLY[@]}")",
                shared_file("bash-completion/completions/ringside"), line})
        .out;
  });
}

TEST_CASE("fish completes commands, options and choices") {
  if (lacks_program("fish")) return;
  const TempFolder home;
  check_completions([&home](const std::string& line) {
    return run({"fish", "--no-config", "-c", "source $argv[1]; complete -C $argv[2]",
                shared_file("fish/vendor_completions.d/ringside.fish"), line},
               {{"HOME", home.path()}})
        .out;
  });
}

TEST_CASE("zsh completes commands, options and choices") {
  if (lacks_program("zsh")) return;
  // It completes only in its line editor, so the line is typed into a terminal and then made a comment.
  const std::string script = R"zsh(zmodload zsh/zpty; zpty shell zsh -f -i
    zpty -w shell "fpath=(${(q)1} \$fpath); autoload compinit; compinit -u -D; bindkey -e; set -k"
    zpty -w shell "$2"$'\t\C-a#'
    zpty -w shell 'print END$((1 + 1))'
    zpty -r shell screen '*END2*'; print -r -- $screen; zpty -d shell)zsh";
  check_completions([&script](const std::string& line) {
    return run({"zsh", "-f", "-c", script, "zsh", shared_file("zsh/site-functions"), line},
               {{"TERM", "dumb"}})
        .out;
  });
}
