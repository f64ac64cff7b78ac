#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sampler/base/clock.hpp"
#include "sampler/base/descriptor.hpp"

namespace ringside {

struct FileText {
  std::string content;
  int error = 0;  // errno

  explicit operator bool() const { return error == 0; }
};

// Everything that sources ask of a machine. Paths are absolute, as on that machine. Any thread may call it.
class Host {
 public:
  // `root` is empty for this machine, or a folder that holds sys/ and proc/, or a bundle: numbered folders
  // like that, each with its time, and a file named `bundle_marker`. Throws if it is none of those.
  explicit Host(std::string root = {});
  virtual ~Host() = default;

  static constexpr std::string_view bundle_marker = "ringside-bundle";
  static constexpr std::string_view bundle_header = "ringside bundle 1";

  bool is_this_machine() const { return root_.empty(); }
  std::string path_of(std::string_view path) const;

  // The clock that rates are taken against. In a bundle it is the recorded one.
  virtual Nanos now() const;
  // With `kept`, the file may stay open in it, which makes the next read cheaper.
  virtual FileText read(const std::string& path, Descriptor* kept = nullptr) const;
  virtual bool exists(const std::string& path) const;
  virtual std::vector<std::string> list(const std::string& folder) const;  // in no order
  virtual std::string link_target(const std::string& path) const;          // empty if it is no link
  // Changes whenever the process may have opened a file. Empty if it has gone.
  virtual std::optional<std::uint64_t> process_activity(std::int32_t pid) const;
  // Whether programs really open what is in /dev/dri, as they do not in a copy.
  virtual bool has_live_nodes() const { return is_this_machine(); }
  virtual Descriptor open_device(const std::string& path) const;
  virtual int ioctl(const Descriptor& device, unsigned long request, void* argument) const;  // errno or 0

  std::string line(const std::string& path) const;  // trimmed; empty if unreadable
  // The entries named `prefix` and a number, such as card0 and card10, in order of that number.
  std::vector<std::string> numbered(const std::string& folder, std::string_view prefix) const;

  std::size_t bundle_steps() const { return step_times_.size(); }  // 0 unless it is a bundle
  // Moves to a bundle's next reading. True when that was the first one again.
  bool next_step();

 private:
  std::size_t step() const;

  std::string root_;
  std::vector<Nanos> step_times_;
  std::atomic<std::size_t> steps_taken_{0};
};

// The whole number that `input` begins with, after any blanks. `input` is left at what follows.
std::optional<std::uint64_t> take_number(std::string_view& input, int base = 10);
inline std::optional<std::uint64_t> leading_number(std::string_view input, int base = 10) {
  return take_number(input, base);
}

// What follows `key` on the first line that begins with it, trimmed.
std::string_view value_after(std::string_view lines, std::string_view key);

// Why a read failed, in a few words for the user.
std::string reason_for(int error);

}  // namespace ringside
