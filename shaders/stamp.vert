#version 450
#extension GL_EXT_shader_realtime_clock : require

// As in layer/timing/shader_clock.cpp.
struct Entry {
  uint time, number;
};
layout(binding = 0) coherent buffer Log {
  uint taken;
  Entry entries[];
};
// No position, so that the driver stops after this stage.
out gl_PerVertex { float gl_PointSize; };

void main() {
  const uint number = atomicAdd(taken, 1);
  const uint place = number % entries.length();
  entries[place].time = clockRealtime2x32EXT().x;
  memoryBarrierBuffer();
  entries[place].number = number;
  gl_PointSize = 1.0;
}
