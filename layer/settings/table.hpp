#pragma once

#include <span>
#include <string>
#include <string_view>

#include "layer/settings/settings.hpp"
#include "layer/settings/values.hpp"

namespace ringside {

struct Setting {
  std::string_view topic, key, help;
  Field (*field)(Settings&);
};

// Every setting. The parser, the reference page and the example file all walk this.
std::span<const Setting> setting_table();

}  // namespace ringside
