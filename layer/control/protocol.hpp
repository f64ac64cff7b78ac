#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "layer/control/request.hpp"

// What `ringside ctl` and a game say to each other: one packet each way. A packet is a list of words that
// each end in NUL, the first being the protocol's name and version.
namespace ringside::control {

inline constexpr std::size_t largest_packet = 32 * 1024;
inline constexpr std::size_t longest_mark = 256, longest_path = 4095;

std::string encode(const Request& request);
std::string encode(const GameStatus& status);

// The answer to a request that cannot be read. Every version of `ringside ctl` tells it from a status.
std::string refusal();

// Empty for a packet that is malformed, out of range or of another version.
std::optional<Request> decode_request(std::string_view packet);
std::optional<GameStatus> decode_status(std::string_view packet);

}  // namespace ringside::control
