#include "tests/fake_machine/machine.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include "sampler/base/descriptor.hpp"
#include "sampler/base/text.hpp"

namespace ringside::test {
namespace {

void link(const fs::path& path, const std::string& target) {
  fs::create_directories(path.parent_path());
  fs::remove(path);
  fs::create_symlink(target, path);
}

}  // namespace

FakeMachine::FakeMachine() {
  fs::create_directories(root() + "/sys/class/drm");
  fs::create_directories(root() + "/proc");
}

// A reader never sees half a file.
void FakeMachine::write(const std::string& path, std::string_view content) const {
  write_file(folder_ / "draft", content);
  fs::create_directories(fs::path(root() + path).parent_path());
  fs::rename(folder_ / "draft", root() + path);
}

void FakeMachine::remove(const std::string& path) const { fs::remove_all(root() + path); }

void FakeMachine::block(const std::string& path) const {
  mkfifo((folder_ / "draft").c_str(), 0600);
  fs::rename(folder_ / "draft", root() + path);
}

bool FakeMachine::unblock(const std::string& path) const {
  return static_cast<bool>(Descriptor(open((root() + path).c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC)));
}

std::string FakeMachine::add_gpu(int number, const std::string& driver, const std::string& address,
                                 const std::string& pci_id) const {
  std::string device = "/sys/devices/" + address;
  write(device + "/uevent", text("DRIVER={}\nPCI_ID={}\nPCI_SLOT_NAME={}\n", driver, pci_id, address));
  link(root() + device + "/driver", "../../bus/pci/drivers/" + driver);
  for (const std::string& node : {text("card{}", number), text("renderD{}", 128 + number)}) {
    link(folder_.path() / "node/device", "../../../devices/" + address);
    fs::rename(folder_ / "node", text("{}/sys/class/drm/{}", root(), node));
  }
  return device;
}

std::string FakeMachine::add_amd_gpu(int number, const std::string& address) const {
  const std::string device = "/sys/devices/" + address;
  write(device + "/power/runtime_status", "active\n");
  write(device + "/gpu_busy_percent", "97\n");
  write(device + "/mem_info_vram_used", "9663676416\n");
  write(device + "/mem_info_vram_total", "17179869184\n");
  write(device + "/hwmon/hwmon2/freq1_input", "2410000000\n");
  write(device + "/hwmon/hwmon2/power1_average", "212000000\n");
  write(device + "/hwmon/hwmon2/temp1_input", "67000\n");
  return add_gpu(number, "amdgpu", address);
}

void FakeMachine::remove_gpu(int number) const {
  const fs::path device = fs::canonical(text("{}/sys/class/drm/card{}/device", root(), number));
  remove(text("/sys/class/drm/card{}", number));
  remove(text("/sys/class/drm/renderD{}", 128 + number));
  fs::remove_all(device);
}

void FakeMachine::add_descriptor(int pid, int descriptor, const std::string& target) const {
  const fs::path path = text("{}/proc/{}/fd/{}", root(), pid, descriptor);
  std::error_code missing;
  if (fs::read_symlink(path, missing) != target) link(path, target);
}

void FakeMachine::set_client(int pid, int descriptor, const std::string& name, std::string_view fdinfo,
                             int gpu) const {
  write(text("/proc/{}/comm", pid), name + "\n");
  write(text("/proc/{}/fdinfo/{}", pid, descriptor), fdinfo);
  add_descriptor(pid, descriptor, text("/dev/dri/renderD{}", 128 + gpu));
}

void FakeMachine::snapshot(Nanos time) {
  const std::string step = text("{}/{}", bundle(), snapshots_++);
  write_file(bundle() + "/ringside-bundle", "ringside bundle 1\n");
  fs::copy(root(), step, fs::copy_options::recursive | fs::copy_options::copy_symlinks);
  write_file(step + "/time", text("{}\n", time));
}

std::string i915_fdinfo(int id, Nanos render, Nanos video, std::string_view more) {
  return text(
      "pos:\t0\nflags:\t02100002\ndrm-driver:\ti915\ndrm-client-id:\t{}\ndrm-pdev:\t0000:00:02.0\n"
      "drm-engine-render:\t{} ns\ndrm-engine-video:\t{} ns\ndrm-engine-capacity-video:\t2\n{}",
      id, render, video, more);
}

}  // namespace ringside::test
