#include <doctest/doctest.h>
#include <unistd.h>

#include <algorithm>

#include "sampler/base/text.hpp"
#include "tests/support/display.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/skip.hpp"

using namespace ringside;
using namespace ringside::test;

namespace {

std::string output_of(const Words& command, const Environment& environment = {}) {
  const Outcome outcome = run(command, environment, 300 * second);
  INFO(command[0], "\n", outcome.out, outcome.err);
  REQUIRE(outcome.exit_code == 0);
  return outcome.out;
}

Words operator+(Words first, const Words& then) {
  first.insert(first.end(), then.begin(), then.end());
  return first;
}

bool lacks_sandbox() {
  return lacks_program("bwrap") ||
         lacks(run({"bwrap", "--ro-bind", "/", "/", "true"}).exit_code == 0, "namespaces");
}

Words files_under(const fs::path& folder) {
  Words files;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (!entry.is_directory()) files.push_back(entry.path().lexically_relative(folder));
  }
  std::sort(files.begin(), files.end());
  return files;
}

// A new user at a machine that has neither the checkout nor the build tree.
struct Player {
  Player() {
    fs::create_directory(home);
    fs::copy(source_tree() / "tests/install/main_job.sh", main_job);
  }

  Words outside_checkout() const {
    return {"bwrap",        "--dev-bind", "/",           "/",       "--tmpfs",
            product_tree(), "--tmpfs",    source_tree(), "--chdir", home};
  }

  Environment environment(const std::string& prefix) const {
    return {{"HOME", home},
            {"DISPLAY", display.name()},
            {"PATH", prefix + "/bin:/usr/sbin:/usr/bin:/sbin:/bin"},
            {"XDG_DATA_HOME", {}},
            {"XDG_DATA_DIRS", {}},
            {"XDG_CONFIG_HOME", {}},
            {"WAYLAND_DISPLAY", {}},
            {"RINGSIDE_CONFIG", {}}};
  }

  void play(const std::string& prefix, const Words& game) const {
    CHECK(contains(output_of(outside_checkout() + Words{main_job} + game, environment(prefix)),
                   "main job done"));
  }

  // Through each architecture's own loader, since vkcube is a 64-bit program.
  void load_every_layer(const std::string& prefix) const {
    for (const auto& layer : fs::directory_iterator(product_tree() / "lib/ringside")) {
      const fs::path probe = prefix / fs::path("lib/ringside") / layer.path().filename() / "ringside-probe";
      output_of(outside_checkout() + Words{"env", "RINGSIDE=1", probe}, environment(prefix));
    }
  }

  std::string install() const {
    output_of({"cmake", "--install", product_tree(), "--prefix", home + "/.local"});
    return home + "/.local";
  }

  std::string package(const std::string& generator) const {
    output_of({"cpack", "--config", product_tree() / "CPackConfig.cmake", "-G", generator, "-B",
               folder / "packages"});
    fs::remove_all(folder / "packages/_CPack_Packages");
    return fs::directory_iterator(folder / "packages")->path();
  }

  TempFolder folder;
  Display display{640, 640};
  std::string home = folder / "home", main_job = folder / "main_job.sh";
};

const Words with_variable{"env", "RINGSIDE=1", "vkcube"};

}  // namespace

TEST_CASE(
    "installed in ~/.local, RINGSIDE=1 is all it takes, and uninstalling leaves only the user's files") {
  if (lacks_sandbox()) return;
  const Player player;
  const std::string prefix = player.install();
  write_file(player.home + "/.config/ringside/ringside.conf",
             read_file(prefix + "/share/doc/ringside/ringside.conf"));
  player.play(prefix, with_variable);
  player.load_every_layer(prefix);
  output_of({prefix + "/lib/ringside/uninstall"});
  const Words left = files_under(prefix);
  REQUIRE(left.size() == 1);
  CHECK(left[0].starts_with("share/ringside/captures/vkcube"));
  CHECK(fs::exists(player.home + "/.config/ringside/ringside.conf"));
}

TEST_CASE("the tarball works wherever it is unpacked") {
  if (lacks_sandbox()) return;
  const Player player;
  const std::string prefix = player.folder / "my tools";
  fs::create_directory(prefix);
  output_of({"tar", "-xf", player.package("TGZ"), "-C", prefix, "--strip-components=1"});
  CHECK(contains(output_of({"ldd", prefix + "/bin/ringside"}), "lib/ringside/bundled/libsimdjson"));
  player.play(prefix, {"ringside", "run", "--", "vkcube"});
  output_of({prefix + "/lib/ringside/uninstall"});
  CHECK(files_under(prefix).empty());
}

TEST_CASE("the package installs, works and goes") {
  // Only root may write to an overlay of root's folders.
  if (lacks(geteuid() == 0, "root") || lacks_sandbox() || lacks_program("dpkg-shlibdeps")) return;
  const Player player;
  const std::string package = player.package("DEB");
  const std::string contents = output_of({"dpkg-deb", "--contents", package});
  for (const char* file :
       {"bin/ringside-service", "/libringside.so", "/ringside-probe", "system/ringside.socket", "/ringside.1",
        "completions/ringside", "/ringside.conf", "/copyright", "licenses/libimgui-dev.txt"}) {
    CHECK_MESSAGE(contains(contents, file), std::string(file));
  }
  for (const auto& layer : fs::directory_iterator(product_tree() / "lib/ringside")) {
    CHECK(contains(contents, text("implicit_layer.d/ringside.{}.json", layer.path().filename().string())));
  }
  fs::create_directory(player.folder / "scratch");
  const Words installed{"unshare", "--mount", source_tree() / "tests/install/with_package.sh",
                        player.folder / "scratch", package};
  CHECK(contains(output_of(installed + player.outside_checkout() + Words{player.main_job} + with_variable,
                           player.environment("/usr")),
                 "main job done"));
  CHECK(files_under(player.home + "/.local/share/ringside/captures").size() == 1);
}

TEST_CASE("in a bare container the HUD shows, and ctl reaches the game from outside") {
  if (lacks_sandbox()) return;
  const Player player;
  const std::string prefix = player.install(), shared = player.folder / "shared";
  fs::create_directory(shared);
  Environment environment = player.environment(prefix);
  environment["CAPTURE"] = shared + "/capture.jsonl.zst";
  const Words game{source_tree() / "tests/install/in_container.sh", prefix, shared, "vkcube"};
  CHECK(contains(output_of(Words{player.main_job} + game, environment), "main job done"));
}
