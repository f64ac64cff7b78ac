#include "tests/bench_layer/contest.hpp"

#include <algorithm>

#include "tests/support/display.hpp"
#include "tests/support/mangohud.hpp"

namespace ringside::test {
namespace {

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

// Alone in a folder, so that the system's other implicit layers stay out of every run.
void enable_peer(Rig& rig, const fs::path& manifest, const char* kind) {
  write_file(rig.folder.path() / "peer/vulkan" / kind / "peer.json", read_file(manifest));
  rig.environment["XDG_DATA_DIRS"] = rig.folder / "peer";
}

void set_up(Rig& rig, const Entrant& entrant) {
  if (entrant.layer == Entrant::Layer::ringside) {
    rig.settings(entrant.settings);
    if (entrant.recording) rig.capture();
    return;
  }
  rig.without_ringside();
  if (entrant.layer == Entrant::Layer::mangohud) {
    enable_peer(rig, mangohud_manifest(), "implicit_layer.d");
    rig.environment["MANGOHUD"] = "1";
    if (entrant.recording)
      rig.environment["MANGOHUD_CONFIG"] =
          "autostart_log=1,log_interval=0,output_folder=" + rig.folder.path().string();
  } else if (entrant.layer == Entrant::Layer::mesa) {
    enable_peer(rig, "/usr/share/vulkan/explicit_layer.d/VkLayer_MESA_overlay.json", "explicit_layer.d");
    rig.environment["VK_INSTANCE_LAYERS"] = "VK_LAYER_MESA_overlay";
  }
}

}  // namespace

Contest::Contest(Driver driver, const std::string& workload, std::vector<Entrant> entrants, int rounds) {
  entrants.insert(entrants.begin(), Entrant{});
  results_.resize(entrants.size());
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t turn = 0; turn < entrants.size(); ++turn) {
      const std::size_t entrant = (turn + round) % entrants.size();
      results_[entrant].push_back(play(driver, workload, entrants[entrant]));
    }
  }
}

Options Contest::play(Driver driver, const std::string& workload, const Entrant& entrant) {
  Rig rig(driver, "families=gccc");
  set_up(rig, entrant);
  Words command{Rig::test_program("bench_game"), "blank", "width=1920", "height=1080", "present_mode=0"};
  for (const auto word : split(workload, ' ')) command.emplace_back(word);
  if (entrant.layer == Entrant::Layer::bare_loop) command.emplace_back("bare");
  if (driver == Driver::lavapipe && test_stack() != "current") {
    static const Display display(3840, 2160);
    rig.environment["DISPLAY"] = display.name();
    command.emplace_back("x11");
  }
  const Outcome outcome = run(command, rig.environment, 600 * second);
  const std::size_t figures = outcome.out.rfind("mean_ns=");
  if (figures == std::string::npos)
    throw std::runtime_error(text("a run failed ({}): {}", workload, outcome.err));
  if (entrant.layer == Entrant::Layer::ringside && entrant.recording)
    coverage = std::min(coverage, rig.recording().load("graphics", second).coverage.value_or(0));
  Options result;
  for (const auto word : split(trim(std::string_view(outcome.out).substr(figures)), ' ')) result.add(word);
  return result;
}

double Contest::figure(std::size_t entrant, const std::string& key) const {
  std::vector<double> values;
  for (const Options& result : results_.at(entrant))
    values.push_back(static_cast<double>(result.number(key)));
  return median(values);
}

double Contest::added(std::size_t entrant, const std::string& key, std::size_t over) const {
  std::vector<double> differences;
  for (std::size_t round = 0; round < results_[0].size(); ++round) {
    differences.push_back(
        static_cast<double>(results_.at(entrant)[round].number(key) - results_.at(over)[round].number(key)));
  }
  return median(differences);
}

}  // namespace ringside::test
