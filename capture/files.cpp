#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>
#include <filesystem>
#include <system_error>

#include "capture/writer.hpp"
#include "sampler/base/text.hpp"

namespace ringside {
namespace {

constexpr std::size_t longest_game_name = 80;
constexpr int most_names = 100'000;

bool suits_a_name(char letter) {
  return (letter & 0x80) != 0 || (letter >= '0' && letter <= '9') || (letter >= 'a' && letter <= 'z') ||
         (letter >= 'A' && letter <= 'Z') || letter == '-' || letter == '.';
}

std::string numbered(const std::string& path, int number) {
  if (number == 1) return path;
  const std::size_t extension = path.ends_with(capture_extension)
                                    ? capture_extension.size()
                                    : std::filesystem::path(path).extension().native().size();
  const std::size_t stem = path.size() - extension;
  return text("{}-{}{}", path.substr(0, stem), number, path.substr(stem));
}

[[noreturn]] void fail(const std::string& path, int error) {
  throw std::system_error(error, std::generic_category(), text("cannot create {}", path));
}

// An empty file, as mktemp leaves, holds nothing to lose. The lock settles who gets it.
Descriptor claim(const std::string& path) {
  constexpr int flags = O_WRONLY | O_CLOEXEC | O_NOCTTY;
  Descriptor file(open(path.c_str(), flags | O_CREAT | O_EXCL, 0666));
  const bool created = static_cast<bool>(file);
  struct stat status {};
  if (!created) {
    if (errno != EEXIST) fail(path, errno);
    if (stat(path.c_str(), &status) != 0) return {};
    const bool is_stream = S_ISFIFO(status.st_mode) || S_ISCHR(status.st_mode);
    if (!is_stream && (!S_ISREG(status.st_mode) || status.st_size > 0)) return {};
    file = Descriptor(open(path.c_str(), flags));
    if (is_stream && !file) fail(path, errno);
    if (is_stream || !file) return file;
  }
  const bool ours = flock(file.get(), LOCK_EX | LOCK_NB) == 0 || (created && errno != EWOULDBLOCK);
  if (!ours || fstat(file.get(), &status) != 0 || status.st_size > 0) return {};
  return file;
}

}  // namespace

std::string default_capture_name(std::string_view game) {
  std::string name = printable(game.substr(0, longest_game_name));
  for (char& letter : name) {
    if (!suits_a_name(letter)) letter = '_';
  }
  name.erase(0, name.find_first_not_of("._-"));
  const time_t seconds = time(nullptr);
  tm local{};
  localtime_r(&seconds, &local);
  return text("{}-{}-{:02}-{:02}-{:02}{:02}{:02}{}", name.empty() ? "capture" : name, local.tm_year + 1900,
              local.tm_mon + 1, local.tm_mday, local.tm_hour, local.tm_min, local.tm_sec, capture_extension);
}

NewFile create_file(const std::string& path) {
  std::error_code folder_error;
  const auto folder = std::filesystem::path(path).parent_path();
  if (!folder.empty()) std::filesystem::create_directories(folder, folder_error);
  if (folder_error) fail(path, folder_error.value());
  for (int number = 1; number <= most_names; ++number) {
    std::string name = numbered(path, number);
    if (Descriptor file = claim(name)) return {std::move(file), std::move(name)};
  }
  fail(path, EEXIST);
}

}  // namespace ringside
