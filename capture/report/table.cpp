#include "capture/report/table.hpp"

#include <algorithm>

#include "sampler/base/text.hpp"

std::string_view embedded_report_style();

namespace ringside {
namespace {

// One long name should not push every row apart.
constexpr std::size_t widest_column = 48;
constexpr std::size_t footnote_width = 78;

std::size_t count_characters(std::string_view words) {
  return std::count_if(words.begin(), words.end(), [](char byte) { return (byte & 0xc0) != 0x80; });
}

std::vector<std::string> headings_of(const Table& table) {
  std::vector<std::string> headings;
  for (const Table::Column& column : table.columns) headings.push_back(column.heading);
  if (std::all_of(headings.begin(), headings.end(), [](const std::string& one) { return one.empty(); }))
    return {};
  return headings;
}

std::string html_row(const Table& table, const std::vector<std::string>& cells, std::string_view tag) {
  std::string row = "<tr>";
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    row += text("<{0}{1}>{2}</{0}>", tag,
                table.columns[i].align == Table::Align::right ? " class=\"number\"" : "",
                i < cells.size() ? html_escaped(cells[i]) : "");
  }
  return row + "</tr>\n";
}

}  // namespace

std::string to_text(const Table& table) {
  std::vector<std::vector<std::string>> rows = table.rows;
  if (auto headings = headings_of(table); !headings.empty() && !rows.empty())
    rows.insert(rows.begin(), std::move(headings));
  std::vector<std::size_t> widths(table.columns.size());
  for (auto& row : rows) {
    row.resize(widths.size());
    for (std::size_t i = 0; i < row.size(); ++i) {
      row[i] = printable(row[i]);
      widths[i] = std::max(widths[i], std::min(widest_column, count_characters(row[i])));
    }
  }
  std::string out = table.title.empty() ? "" : printable(table.title) + "\n";
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string gap(widths[i] - std::min(widths[i], count_characters(row[i])), ' ');
      line += "  " + (table.columns[i].align == Table::Align::left ? row[i] + gap : gap + row[i]);
    }
    out += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  for (const std::string& footnote : table.footnotes) {
    const std::string lines = wrapped(printable(footnote), footnote_width);
    for (const std::string_view line : split(lines, '\n')) out += text("  {}\n", line);
  }
  return out;
}

std::string to_html(const Table& table) {
  std::string out =
      text("<section class=\"table\"><h2>{}</h2>\n<div class=\"scroll\"><table>", html_escaped(table.title));
  if (const auto headings = headings_of(table); !headings.empty() && !table.rows.empty()) {
    out += text("<thead>{}</thead>", html_row(table, headings, "th"));
  }
  out += "<tbody>";
  for (const auto& row : table.rows) out += html_row(table, row, "td");
  out += "</tbody></table></div>\n";
  for (const std::string& footnote : table.footnotes)
    out += text("<p class=\"faint\">{}</p>\n", html_escaped(footnote));
  return out + "</section>\n";
}

std::string html_escaped(std::string_view words) {
  std::string out;
  for (const char letter : printable(words)) {
    if (std::string_view("<>&\"'").find(letter) == std::string_view::npos) {
      out += letter;
    } else {
      out += text("&#{};", int{letter});
    }
  }
  return out;
}

std::string html_page(std::string_view title, std::string_view body) {
  return text(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{}</title>
<style>
{}</style>
</head>
<body>
{}</body>
</html>
)",
              html_escaped(title), embedded_report_style(), body);
}

std::string figure(std::optional<double> value, int decimals, std::string_view unit) {
  if (!value) return "unknown";
  return text("{:.{}f}{}{}", *value, decimals, unit.empty() || unit == "%" ? "" : " ", unit);
}

}  // namespace ringside
