#include "tests/layer/rig.hpp"

#include <algorithm>

#include "capture/read/reader.hpp"
#include "sampler/base/text.hpp"

namespace ringside::test {
namespace {

fs::path stack_tree() { return test_stack() == "i386" ? product_tree() / "i386/tests" : test_tree(); }

fs::path vulkan_root() { return test_stack() == "current" ? current_vulkan() : "/usr"; }

std::string lavapipe_manifest() {
  if (!test_driver().empty()) return test_driver();
  const fs::path folder = vulkan_root() / "share/vulkan/icd.d";
  const fs::path for_architecture =
      folder / (test_stack() == "i386" ? "lvp_icd.i686.json" : "lvp_icd.x86_64.json");
  return fs::exists(for_architecture) ? for_architecture : folder / "lvp_icd.json";
}

template <typename Record>
void append(std::vector<Record>& all, const std::vector<Record>& more) {
  all.insert(all.end(), more.begin(), more.end());
}

}  // namespace

Recording read_recording(const std::string& path) {
  Recording all;
  const auto add = [&](const Batch& batch) {
    append(all.queues, batch.queues);
    append(all.frames, batch.frames);
    append(all.submissions, batch.submissions);
    append(all.windows, batch.windows);
    append(all.calls, batch.calls);
    append(all.thread_loads, batch.thread_loads);
    append(all.readings, batch.readings);
    append(all.client_lists, batch.client_lists);
    append(all.marks, batch.marks);
    all.dropped += batch.dropped;
  };
  all.cut_off = read_capture(path, {[&](const Subject& subject) { all.subject = subject; }, add}).cut_off;
  return all;
}

QueueLoad Recording::load(std::string_view queue, Nanos from, Nanos to) const {
  const auto info =
      std::find_if(queues.rbegin(), queues.rend(), [&](auto& one) { return one.name == queue; });
  if (info == queues.rend()) throw std::runtime_error(text("the capture has no queue named {}", queue));
  QueueLoadSum sum;
  Nanos origin = unknown_time;
  for (const QueueWindow& window : windows) {
    if (window.queue != info->id) continue;
    if (!known(origin)) origin = window.begin;
    if (window.begin >= origin + from && window.end <= origin + to) sum.add(window);
  }
  return sum.load(*info);
}

Rig::Rig(Driver driver, const std::string& fake_gpu) {
  const std::string manifest =
      driver == Driver::fake ? (stack_tree() / "lib/fake_driver.json").string() : lavapipe_manifest();
  environment = {{"RINGSIDE", "1"},
                 {"DISABLE_RINGSIDE", std::nullopt},
                 {"RINGSIDE_CONFIG", std::nullopt},
                 {"RINGSIDE_CONTROL_GROUP", folder.path().filename()},
                 {"XDG_DATA_DIRS", (product_tree() / "share").string()},
                 {"XDG_CONFIG_HOME", folder / "config"},
                 {"XDG_DATA_HOME", folder / "data"},
                 {"XDG_RUNTIME_DIR", folder.path()},
                 {"DISPLAY", std::nullopt},
                 {"WAYLAND_DISPLAY", std::nullopt},
                 {"VK_ICD_FILENAMES", manifest},
                 {"VK_DRIVER_FILES", manifest},
                 {"FAKE_GPU", fake_gpu}};
  if (driver == Driver::lavapipe) environment["ASAN_OPTIONS"] = "detect_leaks=0";  // it has leaks of its own
  if (test_stack() == "current") environment["LD_LIBRARY_PATH"] = vulkan_root() / "lib";
}

Rig& Rig::settings(const std::string& config) { return environment["RINGSIDE_CONFIG"] = config, *this; }
Rig& Rig::capture() { return environment["RINGSIDE_CAPTURE"] = capture_path(), *this; }
Rig& Rig::scripted_clock() { return environment["GAME_SCRIPTED_CLOCK"] = "1", *this; }
Rig& Rig::without_ringside() { return environment["RINGSIDE"] = std::nullopt, *this; }

// Some loaders order layers as they are listed and some as they are found, so both lists grow together.
void Rig::put_below(const std::string& layer, const fs::path& manifests) {
  for (const auto& [name, item] : {std::pair{"VK_INSTANCE_LAYERS", layer}, {"VK_LAYER_PATH", manifests}}) {
    auto& list = environment[name];
    list = list ? *list + ":" + item : item;
  }
}

Rig& Rig::validation() {
  put_below("VK_LAYER_KHRONOS_validation", vulkan_root() / "share/vulkan/explicit_layer.d");
  if (test_stack() == "current") {
    environment["VK_LAYER_VALIDATE_SYNC"] = "1";
  } else {
    environment["VK_LAYER_ENABLES"] = "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT";
  }
  return *this;
}

Rig& Rig::shim(const std::string& options) {
  const fs::path manifests = stack_tree() / "shim";
  put_below("VK_LAYER_TEST_lower_shim", manifests / "lower");
  environment["XDG_DATA_DIRS"] =
      (manifests / "upper").string() + ":" + environment["XDG_DATA_DIRS"].value_or("");
  environment["SHIM"] = options;
  return *this;
}

std::string Rig::test_program(const std::string& name) { return stack_tree() / "bin" / name; }

Words Rig::game(const std::string& script) {
  Words command{test_program("game")};
  for (const auto word : split(script, ' ')) command.emplace_back(word);
  return command;
}

Outcome Rig::ctl(Words arguments) const {
  arguments.insert(arguments.begin(), {ringside_program(), "ctl"});
  return run(arguments, environment);
}

}  // namespace ringside::test
