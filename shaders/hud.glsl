// Reads the HUD's texture in the colours that the swapchain needs.

layout(binding = 0) uniform sampler2D hud;

// As in overlay/vulkan/pipeline.hpp.
layout(push_constant) uniform Constants {
  ivec2 area_offset, area_size;
  ivec2 first_texel, step_x, step_y;
  uint encoding;
  float white_nits;
  uint packing;
  bool opaque;
};

const uint encoding_srgb = 0, encoding_linear = 1, encoding_scrgb = 2, encoding_hdr10 = 3;

vec4 srgb_to_linear(vec4 color) {
  return mix(color / 12.92, pow((color + 0.055) / 1.055, vec4(2.4)), greaterThan(color, vec4(0.04045)));
}

// SMPTE ST 2084.
vec3 nits_to_pq(vec3 nits) {
  vec3 light = pow(nits / 10000.0, vec3(0.1593017578125));
  return pow((0.8359375 + 18.8515625 * light) / (1.0 + 18.6875 * light), vec3(78.84375));
}

const mat3 bt709_to_bt2020 = mat3(0.6274, 0.0691, 0.0164, 0.3293, 0.9195, 0.0880, 0.0433, 0.0114, 0.8956);

// The premultiplied colour at a pixel of the HUD's area.
vec4 hud_color(ivec2 pixel) {
  vec4 color = texelFetch(hud, first_texel + step_x * pixel.x + step_y * pixel.y, 0);
  if (encoding == encoding_srgb) return color;
  if (encoding == encoding_hdr10) {
    vec3 straight = srgb_to_linear(color / max(color.a, 1e-4)).rgb;
    return vec4(nits_to_pq(bt709_to_bt2020 * straight * white_nits) * color.a, color.a);
  }
  // What shows through is decoded too, so that the panel looks as dark as when blended in sRGB.
  vec4 light = srgb_to_linear(vec4(color.rgb, 1.0 - color.a));
  return vec4(light.rgb * (encoding == encoding_scrgb ? white_nits / 80.0 : 1.0), 1.0 - light.a);
}
