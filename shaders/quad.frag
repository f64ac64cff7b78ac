#version 450
#extension GL_GOOGLE_include_directive : require
#include "hud.glsl"

layout(location = 0) out vec4 color;

void main() { color = hud_color(ivec2(gl_FragCoord.xy) - area_offset); }
