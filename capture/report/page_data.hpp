#pragma once

#include "capture/report/plots.hpp"
#include "capture/report/summary.hpp"

namespace ringside::report {

inline constexpr std::size_t most_hitches_on_page = 500;

// The JSON that page/plots.js draws. Its size is bounded, however long the run.
std::string page_data(const Summary& summary, const Plots& plots);

}  // namespace ringside::report
