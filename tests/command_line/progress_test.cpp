#include <doctest/doctest.h>
#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "tests/support/paths.hpp"
#include "tests/support/process.hpp"
#include "tools/reading/read_file.hpp"

using namespace ringside;
using namespace ringside::test;

namespace {

// Reads a long log slowly, with `output` as standard error.
void read_slowly(const Descriptor& output) {
  const TempFolder folder;
  std::string log = "fps,frametime\n";
  for (int i = 0; i < 100'000; ++i) log += "100,10\n";
  write_file(folder / "log.csv", log);
  const Descriptor original(dup(STDERR_FILENO));
  dup2(output.get(), STDERR_FILENO);
  CHECK_NOTHROW(tools::read_file(
      folder / "log.csv",
      {.begin = [](const Subject&) { sleep_for(150 * millisecond); }, .add = [](const Batch&) {}}));
  dup2(original.get(), STDERR_FILENO);
}

}  // namespace

TEST_CASE("a slow read shows a progress bar on a terminal, and wipes it") {
  const Descriptor terminal(posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK));
  REQUIRE(unlockpt(terminal.get()) == 0);
  const Descriptor output(open(ptsname(terminal.get()), O_WRONLY | O_NOCTTY));
  read_slowly(output);
  std::string shown;
  CHECK(eventually([&] {
    std::array<char, 4096> bytes{};
    const ssize_t count = read(terminal.get(), bytes.data(), bytes.size());
    if (count > 0) shown.append(bytes.data(), static_cast<std::size_t>(count));
    return shown.ends_with("%\r\x1b[K");
  }));
  CHECK(shown.starts_with("\rReading [#"));
}

TEST_CASE("a slow read writes no progress to a file") {
  const TempFolder folder;
  read_slowly(Descriptor(creat((folder / "err").c_str(), 0600)));
  CHECK(read_file(folder / "err").empty());
}
