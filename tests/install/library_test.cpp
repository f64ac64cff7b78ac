#include <doctest/doctest.h>

#include <set>

#include "sampler/base/text.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/process.hpp"

using namespace ringside;
using namespace ringside::test;

namespace {

// What follows `marker` on each line of the command's output, up to the first of `ends`.
std::set<std::string> words_after(const Words& command, std::string_view marker, const char* ends) {
  const std::string output = run(command, {{"LC_ALL", "C"}}).out;
  std::set<std::string> words;
  for (std::string_view line : split(output, '\n')) {
    if (line.empty() || !contains(line, marker)) continue;
    line.remove_prefix(line.find(marker) + marker.size());
    words.emplace(line.substr(0, line.find_first_of(ends)));
  }
  return words;
}

}  // namespace

TEST_CASE("each layer exports only its entry and needs only glibc, of the version that the docs state") {
  const std::string docs = read_file(source_tree() / "docs/install.md");
  int layers = 0;
  for (const auto& folder : fs::directory_iterator(product_tree() / "lib/ringside")) {
    const std::string library = folder.path() / "libringside.so";
    CAPTURE(library);
    ++layers;
    CHECK(words_after({"nm", "--dynamic", "--defined-only", "--format=just-symbols", library}, "", "@") ==
          std::set<std::string>{"vkNegotiateLoaderLayerInterfaceVersion"});

    const auto needed = words_after({"readelf", "--dynamic", library}, "Shared library: [", "]");
    CHECK(needed.contains("libc.so.6"));
    for (const std::string& name : needed) {
      CHECK_MESSAGE((name == "libc.so.6" || name == "libm.so.6" || name.starts_with("ld-linux")), name);
    }

    int newest = 0;
    for (const std::string& minor :
         words_after({"readelf", "--version-info", library}, "Name: GLIBC_2.", ". ")) {
      newest = std::max(newest, std::stoi(minor));
    }
    CHECK(newest > 0);
    // A build can be no more portable than the system that made it, and releases are made on Debian 12.
    if (__GLIBC_MINOR__ <= 36) CHECK(newest <= std::stoi(docs.substr(docs.find("glibc 2.") + 8)));
  }
  CHECK(layers > 0);
}
