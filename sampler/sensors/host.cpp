#include "sampler/sensors/host.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <xf86drm.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <memory>
#include <stdexcept>
#include <system_error>

#include "sampler/base/text.hpp"

namespace ringside {
namespace {

constexpr std::size_t largest_file = 1 << 20;
constexpr std::size_t most_bundle_steps = 10'000;

// sysfs and procfs give all that they have at once, so a short read is the end. Asking again would run the
// driver's code a second time.
FileText read_from(const Descriptor& file, bool rewind) {
  FileText result;
  std::array<char, 8192> buffer;
  while (result.content.size() < largest_file) {
    const ssize_t count =
        rewind ? pread(file.get(), buffer.data(), buffer.size(), static_cast<off_t>(result.content.size()))
               : ::read(file.get(), buffer.data(), buffer.size());
    if (count < 0) return {.error = errno};
    result.content.append(buffer.data(), static_cast<std::size_t>(count));
    if (static_cast<std::size_t>(count) < buffer.size()) return result;
  }
  return {.error = EFBIG};
}

FileText read_once(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY));
  return file ? read_from(file, false) : FileText{.error = errno};
}

std::vector<Nanos> read_step_times(const std::string& root) {
  const FileText marker = read_once(text("{}/{}", root, Host::bundle_marker));
  if (!marker) return {};
  if (trim(marker.content) != Host::bundle_header) {
    throw std::runtime_error(text("{} is a bundle of a newer Ringside. Update to replay it.", root));
  }
  std::vector<Nanos> times;
  while (times.size() < most_bundle_steps) {
    const auto time = leading_number(read_once(text("{}/{}/time", root, times.size())).content);
    if (!time || *time > INT64_MAX) break;
    times.push_back(static_cast<Nanos>(*time));
  }
  if (times.empty()) throw std::runtime_error(text("the bundle {} holds no readings. Save it again.", root));
  return times;
}

}  // namespace

Host::Host(std::string root) : root_(std::move(root)) {
  while (root_.ends_with('/')) root_.pop_back();
  if (root_.empty()) return;
  struct stat status {};
  if (stat(root_.c_str(), &status) != 0 || !S_ISDIR(status.st_mode)) {
    throw std::runtime_error(
        text("{} is not a folder. Name one that holds sys/ and proc/, or a bundle from `ringside doctor`.",
             root_));
  }
  step_times_ = read_step_times(root_);
}

std::size_t Host::step() const { return (std::max<std::size_t>(steps_taken_, 1) - 1) % step_times_.size(); }

bool Host::next_step() { return !step_times_.empty() && ++steps_taken_ > 1 && step() == 0; }

std::string Host::path_of(std::string_view path) const {
  return step_times_.empty() ? std::string(root_).append(path) : text("{}/{}{}", root_, step(), path);
}

Nanos Host::now() const { return step_times_.empty() ? ringside::now() : step_times_[step()]; }

FileText Host::read(const std::string& path, Descriptor* kept) const {
  // The files of a copied tree can be replaced, which an open descriptor would miss.
  if (kept == nullptr || !is_this_machine()) return read_once(path_of(path));
  if (!*kept) *kept = Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!*kept) return {.error = errno};
  FileText result = read_from(*kept, true);
  if (!result) *kept = Descriptor();
  return result;
}

bool Host::exists(const std::string& path) const { return access(path_of(path).c_str(), F_OK) == 0; }

std::vector<std::string> Host::list(const std::string& folder) const {
  std::vector<std::string> names;
  const std::unique_ptr<DIR, int (*)(DIR*)> stream(opendir(path_of(folder).c_str()), closedir);
  while (const dirent* entry = stream ? readdir(stream.get()) : nullptr) {
    if (entry->d_name[0] != '.') names.emplace_back(entry->d_name);
  }
  return names;
}

std::string Host::link_target(const std::string& path) const {
  std::array<char, 512> buffer;
  const ssize_t length = readlink(path_of(path).c_str(), buffer.data(), buffer.size());
  return {buffer.data(), static_cast<std::size_t>(std::max<ssize_t>(length, 0))};
}

std::optional<std::uint64_t> Host::process_activity(std::int32_t pid) const {
  if (is_this_machine()) {
    // A process that has not run has opened nothing, and its CPU clock is far cheaper to read than /proc.
    clockid_t clock = 0;
    const Nanos used = clock_getcpuclockid(pid, &clock) == 0 ? read_clock(clock) : unknown_time;
    if (known(used)) return used;
  }
  // procfs gives the number of descriptors as the size; a copy has a time of change.
  struct stat status {};
  if (stat(path_of(text("/proc/{}/fd", pid)).c_str(), &status) != 0) return std::nullopt;
  const Nanos changed = Nanos{status.st_mtim.tv_sec} * second + status.st_mtim.tv_nsec;
  // With neither, or a change too recent for a second one to show, it has to be looked at every time.
  if (status.st_size == 0 || read_clock(CLOCK_REALTIME) - changed < 50 * millisecond) return ringside::now();
  return (static_cast<std::uint64_t>(changed) * 31 + status.st_ino) * 31 +
         static_cast<std::uint64_t>(status.st_size);
}

Descriptor Host::open_device(const std::string& path) const {
  if (is_this_machine()) return Descriptor(open(path.c_str(), O_RDWR | O_CLOEXEC));
  errno = ENOENT;
  return {};
}

int Host::ioctl(const Descriptor& device, unsigned long request, void* argument) const {
  return drmIoctl(device.get(), request, argument) == 0 ? 0 : errno;
}

std::string Host::line(const std::string& path) const { return std::string(trim(read(path).content)); }

std::vector<std::string> Host::numbered(const std::string& folder, std::string_view prefix) const {
  std::vector<std::string> names = list(folder);
  std::erase_if(names, [prefix](const std::string& name) {
    return !name.starts_with(prefix) || name.size() == prefix.size() ||
           name.find_first_not_of("0123456789", prefix.size()) != std::string::npos;
  });
  std::sort(names.begin(), names.end(), [](const std::string& left, const std::string& right) {
    return left.size() != right.size() ? left.size() < right.size() : left < right;
  });
  return names;
}

std::optional<std::uint64_t> take_number(std::string_view& input, int base) {
  input.remove_prefix(std::min(input.find_first_not_of(" \t"), input.size()));
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(input.data(), input.data() + input.size(), number, base);
  if (error != std::errc()) return std::nullopt;
  input.remove_prefix(static_cast<std::size_t>(end - input.data()));
  return number;
}

std::string_view value_after(std::string_view lines, std::string_view key) {
  for (auto at = lines.find(key); at != std::string_view::npos; at = lines.find(key, at + 1)) {
    if (at > 0 && lines[at - 1] != '\n') continue;
    const std::string_view rest = lines.substr(at + key.size());
    return trim(rest.substr(0, rest.find('\n')));
  }
  return {};
}

std::string reason_for(int error) {
  if (error == ENOENT || error == EOPNOTSUPP || error == EINVAL) return "not reported by this driver";
  return lower_case(std::generic_category().message(error));
}

}  // namespace ringside
