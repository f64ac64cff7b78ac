#pragma once

#include <optional>
#include <string_view>
#include <vector>

// The cells of a CSV line, as programs write them and as spreadsheets save them.
namespace ringside {

using Cells = std::vector<std::string_view>;

// Cells lose their padding and outer quotes. A doubled quote inside stays doubled.
void split_cells(std::string_view line, char separator, Cells& cells);

// '.' or ',' if the cell is a number that can be read in one way only, else 0.
char decimal_mark_in(std::string_view cell);

// Reads a finite number that may have its thousands grouped, by spaces or by the other mark.
std::optional<double> parse_number(std::string_view cell, char decimal_mark);

}  // namespace ringside
