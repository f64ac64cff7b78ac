#pragma once

#include <string>

#include "capture/report/plots.hpp"
#include "capture/report/summary.hpp"

namespace ringside {

std::string text_report(const Summary& summary);
std::string json_report(const Summary& summary);
// One page that needs no other file and no network.
std::string html_report(const Summary& summary, const Plots& plots);

}  // namespace ringside
