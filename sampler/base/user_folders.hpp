#pragma once

#include <filesystem>
#include <optional>

// Ringside's own folders under the XDG base directories. Empty when neither the XDG variable nor HOME is
// set. They need not exist.
namespace ringside {

std::optional<std::filesystem::path> config_folder();
std::optional<std::filesystem::path> data_folder();

}  // namespace ringside
