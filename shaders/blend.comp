#version 450
#extension GL_GOOGLE_include_directive : require
#include "hud.glsl"

// Blends the HUD into a copy of its area, in the swapchain's own pixel format.
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 1) buffer Area { uint words[]; };

// As in overlay/vulkan/target.hpp.
const uint rgba8 = 0, bgra8 = 1, rgb10 = 2, bgr10 = 3, rgba16_float = 4, rgba16 = 5;
const uvec4 ten_bit_shift = uvec4(0, 10, 20, 30), ten_bit_max = uvec4(1023, 1023, 1023, 3);

vec4 load(int index) {
  if (packing <= bgra8) return unpackUnorm4x8(words[index]);
  if (packing <= bgr10) return vec4(uvec4(words[index]) >> ten_bit_shift & ten_bit_max) / vec4(ten_bit_max);
  uint low = words[2 * index], high = words[2 * index + 1];
  if (packing == rgba16) return vec4(unpackUnorm2x16(low), unpackUnorm2x16(high));
  return vec4(unpackHalf2x16(low), unpackHalf2x16(high));
}

void store(int index, vec4 color) {
  if (packing <= bgra8) {
    words[index] = packUnorm4x8(color);
  } else if (packing <= bgr10) {
    uvec4 fields = uvec4(round(clamp(color, 0.0, 1.0) * vec4(ten_bit_max))) << ten_bit_shift;
    words[index] = fields.r | fields.g | fields.b | fields.a;
  } else {
    words[2 * index] = packing == rgba16 ? packUnorm2x16(color.rg) : packHalf2x16(color.rg);
    words[2 * index + 1] = packing == rgba16 ? packUnorm2x16(color.ba) : packHalf2x16(color.ba);
  }
}

void main() {
  ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
  if (any(greaterThanEqual(pixel, area_size))) return;
  int index = pixel.y * area_size.x + pixel.x;
  vec4 color = hud_color(pixel);
  if (packing == bgra8 || packing == bgr10) color = color.bgra;
  store(index, color + (opaque ? vec4(0.0, 0.0, 0.0, 1.0) : load(index)) * (1.0 - color.a));
}
