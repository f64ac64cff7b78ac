#pragma once

#include <filesystem>
#include <string>

namespace ringside::tools {

// The folder that holds this program's bin/, lib/ and share/: a build tree or an installation.
std::filesystem::path installation_root();

// Sets this process's environment so that Vulkan programs, itself included, load the layer that lies beside
// it. With a `capture` path they record from their first frame.
void enable_layer(const std::string& capture = {});

}  // namespace ringside::tools
