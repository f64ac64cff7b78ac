#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ringside {

// A table for a terminal or a page. Every string may be users' text: both renderings disarm it.
struct Table {
  enum class Align { left, right };
  struct Column {
    std::string heading;
    Align align = Align::right;
  };

  std::string title;
  std::vector<Column> columns;
  std::vector<std::vector<std::string>> rows;  // a row may stop short
  std::vector<std::string> footnotes;
};

std::string to_text(const Table& table);
std::string to_html(const Table& table);

std::string html_escaped(std::string_view words);
// A self-contained page in the reports' style. `title` is text; `body` is HTML.
std::string html_page(std::string_view title, std::string_view body);

// "8.33 ms", or "unknown".
std::string figure(std::optional<double> value, int decimals, std::string_view unit = {});

}  // namespace ringside
