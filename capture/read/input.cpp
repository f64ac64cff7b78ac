#include "capture/read/input.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <zstd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <stdexcept>
#include <vector>

#include "sampler/base/descriptor.hpp"
#include "sampler/base/text.hpp"

namespace ringside {
namespace {

constexpr std::size_t chunk_size = 128 << 10;
constexpr std::string_view zstd_magic = "\x28\xb5\x2f\xfd";
constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
// Below this size any expansion is harmless.
constexpr std::uint64_t free_expansion = 32 << 20;
constexpr std::uint64_t largest_cached = 1 << 30, release_step = 32 << 20;

[[noreturn]] void refuse_size() {
  throw std::runtime_error(
      text("it is larger than the limit of {} GiB. Record a shorter run.", Input::largest_file >> 30));
}

}  // namespace

struct Input::State {
  Descriptor file;
  std::string plain_path;
  std::function<void(double)> progress;
  std::uint64_t file_size = 0, bytes_read = 0, bytes_released = 0, bytes_produced = 0, lines = 0;

  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> zstd{nullptr, ZSTD_freeDCtx};
  std::vector<char> compressed;
  ZSTD_inBuffer pending{};
  bool inside_frame = false, cut_off = false, damaged = false, ended = false, line_lacks_end = false;

  std::vector<char> buffer = std::vector<char>(2 * chunk_size + padding);
  std::size_t begin = 0, end = 0;

  std::string_view held() const { return {buffer.data() + begin, end - begin}; }

  std::size_t read_file(char* target, std::size_t room) {
    ssize_t count = 0;
    while ((count = read(file.get(), target, room)) < 0) {
      if (errno != EINTR) throw std::runtime_error(text("cannot read it: {}.", std::strerror(errno)));
    }
    bytes_read += count;
    if (bytes_read > largest_file) refuse_size();
    // A huge file would push all else out of the page cache, and fresh pages cost more than reused ones.
    if (file_size > largest_cached && bytes_read - bytes_released >= release_step) {
      posix_fadvise(file.get(), static_cast<off_t>(bytes_released), release_step, POSIX_FADV_DONTNEED);
      bytes_released += release_step;
    }
    if (progress && file_size > 0) {
      progress(std::min(1.0, static_cast<double>(bytes_read) / static_cast<double>(file_size)));
    }
    return count;
  }

  std::size_t decompress(char* target, std::size_t room) {
    ZSTD_outBuffer out{target, room, 0};
    while (out.pos == 0) {
      bool drained = false;
      if (pending.pos == pending.size) {
        pending = {compressed.data(), read_file(compressed.data(), compressed.size()), 0};
        drained = pending.size == 0;
      }
      if (drained && !inside_frame) break;
      const std::size_t result = ZSTD_decompressStream(zstd.get(), &out, &pending);
      damaged = ZSTD_isError(result) != 0;
      cut_off = damaged || (drained && out.pos == 0);
      if (cut_off) return 0;
      inside_frame = result != 0;
    }
    bytes_produced += out.pos;
    if (bytes_produced > free_expansion + greatest_expansion * bytes_read) {
      throw std::runtime_error(
          text("it expands more than {} times, which no recording does. Check where it came from.",
               greatest_expansion));
    }
    return out.pos;
  }

  // Returns false at the end of the input.
  bool fill() {
    if (ended) return false;
    if (begin > 0) std::memmove(buffer.data(), buffer.data() + begin, end - begin);
    end -= std::exchange(begin, 0);
    if (buffer.size() < end + chunk_size + padding) buffer.resize(2 * buffer.size());
    char* const target = buffer.data() + end;
    const std::size_t count = zstd ? decompress(target, chunk_size) : read_file(target, chunk_size);
    end += count;
    ended = count == 0;
    return !ended;
  }

  void begin_decompressing() {
    zstd.reset(ZSTD_createDCtx());
    if (!zstd) throw std::bad_alloc();
    compressed.assign(buffer.data(), buffer.data() + std::max(end, chunk_size));
    pending = {compressed.data(), std::exchange(end, 0), 0};
    plain_path.clear();
  }
};

Input::Input(const std::string& path, std::function<void(double)> progress)
    : state_(std::make_unique<State>()) {
  State& state = *state_;
  state.file = Descriptor(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                      : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (!state.file || fstat(state.file.get(), &status) != 0) {
    throw std::runtime_error(text("cannot open it: {}. Check the path.", std::strerror(errno)));
  }
  if (S_ISDIR(status.st_mode)) throw std::runtime_error("it is a folder. Name a file in it.");
  if (S_ISREG(status.st_mode)) {
    state.file_size = status.st_size;
    if (state.file_size > largest_file) refuse_size();
    posix_fadvise(state.file.get(), 0, 0, POSIX_FADV_SEQUENTIAL);
    if (path != "-") state.plain_path = path;
  }
  state.progress = std::move(progress);
  if (peek(zstd_magic.size()) == zstd_magic) state.begin_decompressing();
}

Input::~Input() = default;

const std::string& Input::plain_path() const { return state_->plain_path; }
std::uint64_t Input::line_number() const { return state_->lines; }
bool Input::line_lacks_end() const { return state_->line_lacks_end; }
bool Input::cut_off() const { return state_->cut_off; }
bool Input::damaged() const { return state_->damaged; }

std::string_view Input::peek(std::size_t size) {
  while (state_->held().size() < size && state_->fill()) {
  }
  return state_->held().substr(0, size);
}

std::string_view Input::take(std::size_t size) {
  const std::string_view bytes = peek(size);
  state_->begin += bytes.size();
  return bytes;
}

std::optional<std::string_view> Input::line() {
  State& state = *state_;
  std::size_t length = state.held().find('\n');
  while (length == std::string_view::npos) {
    const std::size_t searched = state.held().size();
    if (searched > longest_line) {
      throw std::runtime_error(
          text("line {} is longer than the limit of {} MiB. Check that this is the right file.",
               state.lines + 1, longest_line >> 20));
    }
    if (!state.fill()) break;
    length = state.held().find('\n', searched);
  }
  if (state.held().empty()) return std::nullopt;
  state.line_lacks_end = length == std::string_view::npos;
  std::string_view found = state.held().substr(0, length);
  state.begin = std::min(state.end, state.begin + found.size() + 1);
  if (found.ends_with('\r')) found.remove_suffix(1);
  if (state.lines++ == 0 && found.starts_with(byte_order_mark)) found.remove_prefix(byte_order_mark.size());
  return found;
}

}  // namespace ringside
