// What settings and controls cost the game's own thread.
#include <sys/socket.h>
#include <wayland-client-core.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>

#include "layer/control/controls.hpp"
#include "sampler/base/text.hpp"

using namespace ringside;

namespace {

void time_calls(const char* name, int runs, const std::function<void()>& call) {
  std::vector<Nanos> times;
  for (int run = 0; run < runs; ++run) {
    const Nanos begin = read_clock(CLOCK_THREAD_CPUTIME_ID);
    call();
    times.push_back(read_clock(CLOCK_THREAD_CPUTIME_ID) - begin);
  }
  const double first = static_cast<double>(times[0]) / microsecond;
  std::sort(times.begin(), times.end());
  std::printf("%-44s %10.1f %10.1f\n", name, first,
              static_cast<double>(times[times.size() / 2]) / microsecond);
}

}  // namespace

int main() {
  std::string folder = std::filesystem::temp_directory_path() / "ringside-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) return 1;
  std::filesystem::create_directory(folder + "/ringside");
  setenv("XDG_CONFIG_HOME", folder.c_str(), 1);
  setenv("RINGSIDE_CONTROL_GROUP", "bench", 1);

  std::printf("%-44s %10s %10s\n", "CPU time of the calling thread, us", "first", "median");
  for (const int games : {3, 100, 10'000}) {
    std::string file = "position=top-right\nscale=1.25\nhotkey_hud=Shift+F12\n";
    for (int game = 0; game < games; ++game)
      file += text("\n# a note\n[game {}.exe]\npreset=minimal\nopacity=0.5\n", game);
    std::ofstream(folder + "/ringside/ringside.conf") << file;
    time_calls(text("load_settings, file with {} games", games).c_str(), 21, load_settings);
  }
  std::filesystem::remove_all(folder);

  const Settings settings;
  std::optional<Controls> controls;
  time_calls("start the controls", 1,
             [&] { controls.emplace(settings, [](const Request&) { return GameStatus{}; }); });
  const auto present = [&] {
    for (int frame = 0; frame < 1000; ++frame) controls->presenting(1);
  };
  time_calls("1,000 presents without Wayland", 21, present);

  int ends[2] = {};  // a compositor that has nothing to say
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0) return 1;
  wl_display* display = wl_display_connect_to_fd(ends[0]);
  time_calls("watch a Wayland surface", 1, [&] { controls->watch(1, {.wayland_display = display}); });
  time_calls("1,000 presents on Wayland", 21, present);
  controls.reset();
  wl_display_disconnect(display);
}
