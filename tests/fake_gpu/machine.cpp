#include "tests/fake_gpu/machine.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <stdexcept>

#include "sampler/base/text.hpp"

namespace ringside::test {
namespace {

const std::string tracefs = "sys/kernel/tracing";

const std::string& xe_driver() {
  static const TempFolder folder;
  static const std::string library = folder / "libfake_xe.so";
  static const Outcome built = run({"cc", "-shared", "-fPIC", "-iquote", debian_13() / "usr/include/drm",
                                    "-o", library, source_tree() / "tests/fake_gpu/xe/driver.c"});
  if (built.exit_code != 0) throw std::runtime_error(built.err);
  return library;
}

}  // namespace

ScriptedMachine::ScriptedMachine(const std::string& driver, unsigned device_id) : is_xe_(driver == "xe") {
  const std::string device = text("sys/devices/pci0000:00/{}", fake_gpu_id);
  const unsigned vendor = driver == "amdgpu" ? 0x1002 : 0x8086;
  write(device + "/uevent",
        text("DRIVER={}\nPCI_ID={:04X}:{:04X}\nPCI_SLOT_NAME={}\n", driver, vendor, device_id, fake_gpu_id));
  write(device + "/vendor", text("0x{:04x}\n", vendor));
  write(device + "/device", text("0x{:04x}\n", device_id));
  write(device + (is_xe_ ? "/tile0/gt0/freq0/min_freq" : "/drm/card0/gt_min_freq_mhz"), "300\n");
  write(device + (is_xe_ ? "/tile0/gt0/freq0/max_freq" : "/drm/card0/gt_max_freq_mhz"), "1150\n");
  for (const std::string& folder : {device + "/drm/card0/metrics",
                                    device + "/drm/renderD128",
                                    tracefs + "/events",
                                    tracefs + "/instances",
                                    {"sys/class/drm"},
                                    {"sys/dev/char"}}) {
    fs::create_directories(root() / folder);
  }
  for (const std::string node : {"card0", "renderD128"}) {
    fs::create_symlink(text("../../../{}", fake_gpu_id), root() / device / "drm" / node / "device");
    fs::create_symlink(text("../../../{}/drm/{}", device, node), root() / "sys/class/drm" / node);
  }
  fs::create_symlink("../../class/drm/card0", root() / "sys/dev/char/1:5");  // the node is /dev/zero
  write("sys/fake/device", text("{:x}", device_id));
  write("sys/fake/oa_unit", "");
  // Timestamps have wrapped once already, and will again in a while.
  write("sys/fake/clock_origin", text("{}", now() - 500 * second));
}

void ScriptedMachine::write(const std::string& path, std::string_view content) const {
  write_file(root() / path, content);
}

void ScriptedMachine::add_pmu(const std::string& name, const std::vector<Event>& events,
                              const std::map<std::string, std::string>& formats) {
  const std::string folder = "sys/bus/event_source/devices/" + name;
  write(folder + "/type", text("{}\n", ++pmu_type_));
  write(folder + "/cpumask", "0\n");
  for (const auto& [field, bits] : formats) write(text("{}/format/{}", folder, field), bits + "\n");
  for (const Event& event : events) {
    rates_ += text("{} {} {} {}\n", pmu_type_, event.config, event.per_second, event.per_read);
    if (event.name.empty()) continue;
    const std::string file = text("{}/events/{}", folder, event.name);
    write(file, event.terms.empty() ? text("config=0x{:x}\n", event.config) : event.terms + "\n");
    if (!event.scale.empty()) write(file + ".scale", event.scale + "\n");
  }
  write("sys/fake/rates", rates_);
}

void ScriptedMachine::add_pmu_with_depths() {
  add_pmu("i915", {{"rcs0-busy", "", 0x0, 600'000'000},
                   {"rcs0-wait", "", 0x1, 20'000'000},
                   {"rcs0-sema", "", 0x2, 70'000'000},
                   {"rcs0-queued", "", 0x3, 1500, 0, "1e-4"},
                   {"rcs0-runnable", "", 0x4, 5500, 0, "1e-4"},
                   {"rcs0-running", "", 0x5, 8000, 0, "1e-4"},
                   {"bcs0-busy", "", 0x1000, 100'000'000},
                   {"bcs0-queued", "", 0x1003, 7000, 0, "1e-4"},
                   {"bcs0-runnable", "", 0x1004, 500, 0, "1e-4"},
                   {"bcs0-running", "", 0x1005, 1000, 0, "1e-4"}});
}

void ScriptedMachine::play(const TraceScript& script) {
  for (const char* file : {"tracing_on", "trace_clock", "buffer_size_kb", "options/disable_on_free",
                           "free_buffer", "per_cpu/cpu0/trace_pipe_raw", "per_cpu/cpu1/trace_pipe_raw"}) {
    write(text("sys/fake/instance/{}", file), "");
  }
  write("sys/fake/instance/buffer_subbuf_size_kb", "4\n");
  for (const auto& [event, format] : script.formats()) {
    write(text("{}/events/{}/format", tracefs, event), format);
    write(text("sys/fake/instance/events/{}/enable", event), "0");
  }
  const auto& records = script.records();
  write("sys/fake/script",
        {reinterpret_cast<const char*>(records.data()), records.size() * sizeof records[0]});
}

void ScriptedMachine::request(const std::string& what) const { write("sys/fake/" + what, ""); }

std::string ScriptedMachine::log() const { return read_file(root() / "sys/fake/log"); }

bool ScriptedMachine::oa_unit_is_open() const {
  const Descriptor unit(open((folder_ / "sys/fake/oa_unit").c_str(), O_RDONLY | O_CLOEXEC));
  return flock(unit.get(), LOCK_SH | LOCK_NB) != 0;
}

std::size_t ScriptedMachine::trace_instances() const {
  return std::distance(fs::directory_iterator(root() / tracefs / "instances"), {});
}

Words ScriptedMachine::wrap(const Words& command) const {
  const std::string preload =
      (is_xe_ ? xe_driver() + ":" : "") + (test_tree() / "lib/libfake_gpu_kernel.so").string();
  Words words{"bwrap", "--bind", "/", "/", "--bind", folder_ / "sys", "/sys", "--dev", "/dev"};
  words.insert(words.end(),
               {"--symlink", "/dev/zero", "/dev/dri/renderD128", "--setenv", "LD_PRELOAD", preload});
  words.insert(words.end(), {"--setenv", "RINGSIDE_SERVICE", socket()});
  words.insert(words.end(), {"--setenv", "ASAN_OPTIONS", "verify_asan_link_order=0"});
  const Words program = is_xe_ ? on_debian_13(command) : command;
  words.insert(words.end(), program.begin(), program.end());
  return words;
}

std::unique_ptr<Process> ScriptedMachine::start_service() const {
  auto service = std::make_unique<Process>(wrap({service_program(), "--socket", socket()}));
  if (!eventually([&] { return contains(service->err(), "listening on"); }))
    throw std::runtime_error(service->err());
  return service;
}

std::string service_program() { return product_tree() / "bin/ringside-service"; }

fs::path debian_13() {
  const char* cache = std::getenv("RINGSIDE_TEST_CACHE");
  return fs::path(cache != nullptr ? cache : "/nonexistent") / "debian13";
}

Words on_debian_13(const Words& command) {
  const fs::path libraries = debian_13() / "usr/lib/x86_64-linux-gnu";
  Words words{libraries / "ld-linux-x86-64.so.2", "--library-path", libraries};
  words.insert(words.end(), command.begin(), command.end());
  return words;
}

}  // namespace ringside::test
