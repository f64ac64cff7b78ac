#version 450

// The demo's scene: a ringed planet and its moon. Everything is solved in closed form, with no loop or
// texture, so that a software driver keeps up.
layout(push_constant) uniform View {
  vec2 centre;    // in pixels
  float pixel;    // in planet radii
  float time;
  vec3 pole;
  float opacity;
  vec3 sun;
  vec3 moon;
};
layout(location = 0) out vec4 colour;

// A smooth wave from 0 to 1 with period 1, much cheaper than a sine.
float wave(float x) {
  float slope = abs(fract(x) * 2.0 - 1.0);
  return slope * slope * (3.0 - 2.0 * slope);
}

float ramp(float from, float to, float x) { return clamp((x - from) / (to - from), 0.0, 1.0); }

float ring_density(float radius) {
  float grooves = 0.62 + 0.2 * wave(radius * 3.1) + 0.18 * wave(radius * 17.0);
  return grooves * ramp(1.28, 1.5, radius) * ramp(2.3, 2.24, radius) * ramp(0.015, 0.04, abs(radius - 1.93));
}

vec3 sky(vec2 at) {
  vec2 drifted = at * 9.0 + vec2(time * 0.12, 0.0);
  vec2 cell = floor(drifted);
  vec3 random = fract(vec3(cell.xyx) * vec3(0.1731, 0.2931, 0.3773));
  random = fract((random.xxy + random.yzz) * (random.zyx + dot(random, random.yzx + 31.7)));
  vec2 offset = (drifted - cell - 0.1 - 0.8 * random.xy) / (9.0 * pixel);
  float star = max(1.0 - dot(offset, offset) * 0.45, 0.0) * random.z * random.z * random.z;
  float cloud = wave(at.x * 0.11 + at.y * 0.17 + 0.1);
  return mix(vec3(0.002, 0.003, 0.012), vec3(0.03, 0.012, 0.06), cloud * cloud) + star * vec3(0.8, 0.85, 1.0);
}

void main() {
  vec2 at = (gl_FragCoord.xy - centre) * vec2(pixel, -pixel);
  float from_centre = length(at);
  float glow = ramp(1.12, 1.0, from_centre);
  vec3 light = sky(at) + glow * glow * glow * max(dot(at, sun.xy) + 0.25, 0.0) * vec3(0.1, 0.2, 0.4);

  vec3 ground = vec3(at, sqrt(max(1.0 - from_centre * from_centre, 0.0)));
  float latitude = dot(ground, pole);
  float stirred = latitude + 0.012 * wave(ground.x * 1.7 + latitude * 5.0 - time * 0.15);
  vec3 bands = mix(vec3(0.62, 0.26, 0.1), vec3(0.98, 0.72, 0.4), 0.65 * wave(stirred * 2.3) + 0.35 * wave(stirred * 7.7));
  float to_ring = -latitude / dot(sun, pole);
  float shade = 1.0 - 0.8 * step(0.0, to_ring) * ring_density(length(ground + to_ring * sun));
  float day = max(dot(ground, sun), 0.0);
  vec3 planet = bands * (day * shade + 0.008) + (1.0 - ground.z) * (1.0 - ground.z) * day * vec3(0.08, 0.18, 0.4);
  float on_planet = ramp(1.0, 1.0 - 1.5 * pixel, from_centre);
  light = mix(light, planet, on_planet);

  vec3 ice = vec3(at, -dot(at, pole.xy) / pole.z);
  float radius = length(ice), sunward = min(dot(ice, sun), 0.0);
  float lit = 0.02 + ramp(0.96, 1.04, radius * radius - sunward * sunward);
  vec3 ring = mix(vec3(0.75, 0.55, 0.36), vec3(0.42, 0.56, 0.8), ramp(1.5, 2.3, radius)) * lit;
  light = mix(light, ring * 0.8, ring_density(radius) * (1.0 - on_planet * step(ice.z, 0.0)));

  vec2 on_moon = (at - moon.xy) / 0.085;
  float inside = 1.0 - dot(on_moon, on_moon);
  float moonlight = max(dot(vec3(on_moon, sqrt(max(inside, 0.0))), sun), 0.0) + 0.01;
  light = mix(light, moonlight * vec3(0.7, 0.74, 0.8), ramp(0.0, 30.0 * pixel, inside) * (1.0 - on_planet * step(moon.z, 0.0)));

  colour = vec4(sqrt(light), 1.0) * opacity;
}
