#pragma once

#include "sampler/base/clock.hpp"
#include "tests/support/paths.hpp"

namespace ringside::test {

// A folder laid out as /sys and /proc are, for --root and RINGSIDE_ROOT.
class FakeMachine {
 public:
  FakeMachine();

  std::string root() const { return folder_ / "root"; }
  void write(const std::string& path, std::string_view content) const;
  void remove(const std::string& path) const;
  // Makes it a file whose reader waits until unblock().
  void block(const std::string& path) const;
  bool unblock(const std::string& path) const;  // false if nobody was waiting

  // With the nodes card<number> and renderD<128 + number>. Returns the path of its device folder.
  std::string add_gpu(int number, const std::string& driver, const std::string& address,
                      const std::string& pci_id = "1002:744C") const;
  // At 0000:03:00.0: 97% busy, 2410 MHz, 212 W, 67 °C, 9 of 16 GiB.
  std::string add_amd_gpu(int number = 0, const std::string& address = "0000:03:00.0") const;
  void remove_gpu(int number) const;

  void add_descriptor(int pid, int descriptor, const std::string& target) const;
  // On renderD<128 + gpu>. Call it again to change the text.
  void set_client(int pid, int descriptor, const std::string& name, std::string_view fdinfo,
                  int gpu = 0) const;

  // Copies the machine as it is now to the next reading of bundle().
  void snapshot(Nanos time);
  std::string bundle() const { return folder_ / "bundle"; }

 private:
  TempFolder folder_;
  int snapshots_ = 0;
};

// The text of an i915 client at 0000:00:02.0, with two video engines.
std::string i915_fdinfo(int id, Nanos render, Nanos video = 0, std::string_view more = "");

}  // namespace ringside::test
