#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace ringside {

// The bytes of a file or a pipe, decompressed if they are zstd. Throws when they pass a limit below.
class Input {
 public:
  static constexpr std::uint64_t largest_file = std::uint64_t{64} << 30;
  static constexpr std::size_t longest_line = 16 << 20;
  static constexpr std::uint64_t greatest_expansion = 500;
  // So many bytes past the end of every view may be read, as simdjson needs.
  static constexpr std::size_t padding = 64;

  // "-" is standard input. `progress` is told the share read, 0 to 1, if the size is known.
  explicit Input(const std::string& path, std::function<void(double)> progress = {});
  ~Input();

  // For a library that opens files itself. Empty for a pipe or a compressed file.
  const std::string& plain_path() const;

  // A view lasts until the next call. These two give fewer bytes only at the end of the input.
  std::string_view peek(std::size_t size);
  std::string_view take(std::size_t size);

  // The next line without its LF or CRLF, and the first without a UTF-8 byte order mark.
  std::optional<std::string_view> line();
  std::uint64_t line_number() const;  // of the last one given, from 1
  bool line_lacks_end() const;        // the input stopped in it

  // Whether compressed data ended early or was damaged, which ends the input.
  bool cut_off() const;
  bool damaged() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace ringside
