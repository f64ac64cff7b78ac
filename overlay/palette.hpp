#pragma once

#include <cstdint>

// Based on Okabe and Ito's palette, which stays distinct under each kind of colour blindness. A colour means
// the same wherever it appears.
namespace ringside::overlay {

using Colour = std::uint32_t;  // RGBA bytes, straight alpha

constexpr Colour rgb(std::uint32_t hex, std::uint32_t alpha = 255) {
  return alpha << 24 | (hex & 0xff) << 16 | (hex & 0xff00) | hex >> 16;
}
constexpr Colour with_alpha(Colour colour, std::uint32_t alpha) { return (colour & 0xffffff) | alpha << 24; }

namespace palette {

inline constexpr Colour background = rgb(0x0b0e14);
inline constexpr Colour text = rgb(0xf4f6fa), label = rgb(0xc0c8d6), faint = rgb(0xa4adbe);
inline constexpr Colour track = rgb(0xffffff, 30), rule = rgb(0xffffff, 44), well = rgb(0x000000, 80);

inline constexpr Colour queued = rgb(0xe296c4), runnable = rgb(0xffb224), running = rgb(0x56b4e9);
inline constexpr Colour gpu = running, cpu = rgb(0xf0e442), display = rgb(0x2fd0a4), blocked = rgb(0xd5dae3);
inline constexpr Colour frame = rgb(0x465064), gpu_area = rgb(0x3f94c6), alarm = rgb(0xff7a50);

}  // namespace palette
}  // namespace ringside::overlay
