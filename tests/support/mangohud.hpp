#pragma once

#include "tests/support/paths.hpp"

namespace ringside::test {

// Newer releases of MangoHud have a manifest for each architecture.
inline fs::path mangohud_manifest() {
  const fs::path folder = "/usr/share/vulkan/implicit_layer.d", plain = folder / "MangoHud.json";
  return fs::exists(plain) ? plain : folder / "MangoHud.x86_64.json";
}

}  // namespace ringside::test
