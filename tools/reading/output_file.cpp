#include "tools/reading/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <stdexcept>

#include "capture/read/native.hpp"
#include "sampler/base/text.hpp"

namespace ringside::tools {
namespace {

bool is_among(const struct stat& file, std::span<const std::string> paths) {
  for (const std::string& path : paths) {
    struct stat other {};
    const bool exists = (path == "-" ? fstat(STDIN_FILENO, &other) : stat(path.c_str(), &other)) == 0;
    if (exists && other.st_dev == file.st_dev && other.st_ino == file.st_ino) return true;
  }
  return false;
}

bool is_capture(const std::string& path) {
  return access(path.c_str(), R_OK) == 0 &&
         native_importer().recognises(Input(path).peek(Importer::head_size));
}

}  // namespace

void check_page_name(const std::string& page) {
  const std::string name = lower_case(page);
  std::error_code ignored;
  if (!name.ends_with(".html") && !name.ends_with(".htm") &&
      std::filesystem::is_regular_file(page, ignored) && std::filesystem::file_size(page, ignored) > 0)
    throw std::runtime_error(
        text("--html would replace {}. Give it a name that ends in .html.", printable(page)));
}

OutputFile::OutputFile(const std::string& path, std::span<const std::string> inputs) {
  const bool is_standard = path.empty() || path == "-";
  path_ = is_standard ? "standard output" : path;
  struct stat status {};
  const bool exists = (is_standard ? fstat(STDOUT_FILENO, &status) : stat(path.c_str(), &status)) == 0;
  const bool is_file = exists && S_ISREG(status.st_mode);
  if (is_file && is_among(status, inputs))
    throw std::runtime_error(
        text("{} is also the input. Name another file for the output.", printable(path_)));
  if (is_file && !is_standard && is_capture(path))
    throw std::runtime_error(
        text("{} is a capture, and would be lost. Name another file for the output.", printable(path)));

  if (is_standard) {
    file_ = Descriptor(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
  } else if (exists && !is_file) {
    file_ = Descriptor(open(path.c_str(), O_WRONLY | O_CLOEXEC | O_NOCTTY));
  } else {
    if (is_file && access(path.c_str(), W_OK) != 0) fail();
    if (is_file) path_ = std::filesystem::canonical(path);
    const std::string draft = text("{}.{}.part", path_, getpid());
    file_ = Descriptor(
        open(draft.c_str(), O_WRONLY | O_CLOEXEC | O_CREAT | O_EXCL, is_file ? status.st_mode & 0777 : 0666));
    if (file_) draft_ = draft;
  }
  if (!file_) fail();
}

OutputFile::~OutputFile() {
  if (!draft_.empty()) unlink(draft_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(file_.get(), bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail();
    if (written > 0) bytes.remove_prefix(written);
  }
}

void OutputFile::commit() {
  if (!draft_.empty() && rename(draft_.c_str(), path_.c_str()) != 0) fail();
  draft_.clear();
}

void OutputFile::fail() const {
  const char* const cause = std::strerror(errno);
  throw std::runtime_error(
      text("cannot write {}: {}. Check the path and the free space.", printable(path_), cause));
}

}  // namespace ringside::tools
