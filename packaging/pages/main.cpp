#include <cstdio>
#include <filesystem>
#include <fstream>

#include "packaging/pages/pages.hpp"

// Writes the pages under a folder that is laid out like an installation's share/.
int main(int argc, char** argv) {
  using namespace ringside::pages;
  if (argc != 2) {
    std::fputs("usage: ringside-pages SHARE_FOLDER\n", stderr);
    return 2;
  }
  const ringside::tools::Command program = ringside::tools::whole_program();
  const Entries entries = flatten(program);
  const std::pair<const char*, std::string> files[] = {
      {"doc/ringside/commands.md", commands_page(entries)},
      {"doc/ringside/settings.md", settings_page()},
      {"doc/ringside/metrics.md", metrics_page()},
      {"doc/ringside/ringside.conf", example_settings()},
      {"man/man1/ringside.1", man_page(entries)},
      {"bash-completion/completions/ringside", bash_completion(entries)},
      {"zsh/site-functions/_ringside", zsh_completion(entries)},
      {"fish/vendor_completions.d/ringside.fish", fish_completion(entries)}};
  for (const auto& [name, content] : files) {
    const auto path = std::filesystem::path(argv[1]) / name;
    std::error_code shows_when_writing;
    std::filesystem::create_directories(path.parent_path(), shows_when_writing);
    if (!(std::ofstream(path) << content << std::flush)) {
      std::perror(path.c_str());
      return 1;
    }
  }
}
