#pragma once

#include <stdexcept>
#include <string_view>

namespace ringside::tools {

// What to throw when `program` could not be started, with `error` as the errno.
std::runtime_error cannot_run(std::string_view program, int error);

}  // namespace ringside::tools
