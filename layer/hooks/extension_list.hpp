#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

namespace ringside {

// A copy of the extensions that a game enables, to which we may add.
class ExtensionList {
 public:
  template <typename CreateInfo>
  explicit ExtensionList(const CreateInfo& info)
      : names_(info.ppEnabledExtensionNames, info.ppEnabledExtensionNames + info.enabledExtensionCount) {}

  bool has(std::string_view name) const { return std::count(names_.begin(), names_.end(), name) > 0; }

  // Returns whether it was missing.
  bool add(const char* name) {
    if (has(name)) return false;
    names_.push_back(name);
    return true;
  }

  template <typename CreateInfo>
  void put_in(CreateInfo& info) const {
    info.enabledExtensionCount = static_cast<std::uint32_t>(names_.size());
    info.ppEnabledExtensionNames = names_.data();
  }

 private:
  std::vector<const char*> names_;
};

}  // namespace ringside
