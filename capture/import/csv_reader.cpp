#include "capture/import/csv_reader.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>

#include "sampler/base/text.hpp"

namespace ringside {
namespace {

constexpr std::string_view separators = ",;\t|";
constexpr std::array<std::string_view, 11> missing_values{"",     "na",  "n/a",  "#n/a", "nan", "-nan",
                                                          "null", "inf", "-inf", "none", "-"};
constexpr std::size_t look_ahead = 64 << 10, longest_shown = 40;
constexpr double longest_time = 1e16;  // nearly four months, which keeps sums far from overflow

std::string key_of(std::string_view title) {
  if (title.starts_with("\xef\xbb\xbf")) title.remove_prefix(3);
  std::string key = lower_case(trim(title));
  std::erase_if(key, [](char letter) { return letter == ' ' || letter == '_' || letter == '"'; });
  return key;
}

// The separator with which `line` is the header, or 0.
char try_header(std::string_view line, CsvReader::HeaderTest test, CsvReader::Header& header) {
  Cells cells;
  for (const char separator : separators) {
    split_cells(line, separator, cells);
    header.names.clear();
    for (const std::string_view cell : cells) header.names.push_back(key_of(cell));
    if (test(header)) return separator;
  }
  return 0;
}

// A spreadsheet's errors, such as #NUM!, begin like a comment too, and so may a game's name.
bool is_remark(std::string_view line, const Cells& cells, std::size_t columns) {
  if (line.starts_with("```") || line.starts_with("# ")) return true;
  const auto is_data = [](std::string_view cell) { return cell.find_first_of("#-0123456789") == 0; };
  return line.starts_with('#') && columns > 1 && std::none_of(cells.begin() + 1, cells.end(), is_data);
}

bool is_utf16(std::string_view head) { return head.starts_with("\xff\xfe") || head.starts_with("\xfe\xff"); }

}  // namespace

bool CsvReader::Header::has(std::string_view name) const {
  return std::find(names.begin(), names.end(), key_of(name)) != names.end();
}

bool CsvReader::has_header(std::string_view head, HeaderTest test) {
  // Files that cannot be read are claimed too, so that the refusal can name the cause.
  std::string lines(head.substr(is_utf16(head) ? 2 : 0));
  std::erase(lines, '\0');
  std::replace(lines.begin(), lines.end(), '\r', '\n');
  Header header;
  const auto all = split(lines, '\n');
  return std::any_of(all.begin(), all.end(), [&](auto line) { return try_header(line, test, header) != 0; });
}

CsvReader::CsvReader(Input& input, FileInfo& info, HeaderTest test) : input_(input), info_(info) {
  const std::string_view head = input.peek(Importer::head_size);
  if (is_utf16(head) || head.substr(0, 16).find('\0') != std::string_view::npos)
    throw std::runtime_error("it is saved as UTF-16. Save it as \"CSV UTF-8\".");
  if (head.find('\n') == std::string_view::npos && head.find('\r') != std::string_view::npos)
    throw std::runtime_error(
        "its lines end in CR alone, as in \"CSV (Macintosh)\". Save it as \"CSV UTF-8\".");

  std::vector<std::string> above;
  for (;;) {
    const auto line = input.line();
    if (!line || above.size() > Importer::head_size)
      throw std::runtime_error("its line of column names is damaged. Check the file's first lines.");
    if ((separator_ = try_header(*line, test, header_)) != 0) {
      split_cells(*line, separator_, cells_);
      titles_.assign(cells_.begin(), cells_.end());
      break;
    }
    above.emplace_back(line->substr(0, Importer::head_size));
  }
  for (const std::string& line : above) {
    split_cells(line, separator_, cells_);
    if (std::any_of(cells_.begin(), cells_.end(), [](auto cell) { return !cell.empty(); }))
      above_.emplace_back(cells_.begin(), cells_.end());
  }
  find_decimal_mark();
  cells_.clear();
}

void CsvReader::find_decimal_mark() {
  std::string_view ahead = input_.peek(look_ahead);
  if (ahead.size() == look_ahead) ahead = ahead.substr(0, ahead.rfind('\n'));
  int points = 0, commas = 0, rows = 0;
  for (const std::string_view line : split(ahead, '\n')) {
    split_cells(trim(line), separator_, cells_);
    for (const std::string_view cell : cells_) {
      const char mark = decimal_mark_in(cell);
      points += mark == '.';
      commas += mark == ',';
    }
    if (++rows >= 20 && points + commas > 0) break;
  }
  if (points + commas > 0) decimal_mark_ = commas > points ? ',' : '.';
}

CsvReader::Column CsvReader::column(std::initializer_list<std::string_view> names) const {
  for (const std::string_view name : names) {
    const std::string key = key_of(name);
    const auto found = std::find(header_.names.begin(), header_.names.end(), key);
    if (found == header_.names.end()) continue;
    if (std::find(found + 1, header_.names.end(), key) != header_.names.end())
      throw std::runtime_error(text("it has two columns named {}. Remove or rename one.", name));
    return found - header_.names.begin();
  }
  return std::nullopt;
}

bool CsvReader::next_row() {
  while (const auto line = input_.line()) {
    line_ = *line;
    split_cells(line_, separator_, cells_);
    if (std::all_of(cells_.begin(), cells_.end(), [](auto cell) { return cell.empty(); })) continue;
    if (is_remark(line_, cells_, titles_.size())) continue;
    if (std::equal(cells_.begin(), cells_.end(), titles_.begin(), titles_.end())) continue;
    // A game that crashes leaves half a row, whose last number may be half a number.
    if (cells_.size() < std::min(previous_width_, titles_.size()) && input_.peek(1).empty()) {
      info_.cut_off = true;
      return false;
    }
    if (std::any_of(cells_.begin() + std::min(cells_.size(), titles_.size()), cells_.end(),
                    [](auto cell) { return !cell.empty(); }))
      throw std::runtime_error(
          text("line {} has {} cells under {} column names. Check its separators and decimal marks.",
               input_.line_number(), cells_.size(), titles_.size()));
    previous_width_ = cells_.size();
    return true;
  }
  return false;
}

bool CsvReader::may_be_cut(Column column) const {
  return column == cells_.size() - 1 && input_.line_lacks_end();
}

std::optional<double> CsvReader::number(Column column) const {
  const std::string_view content = cell(column);
  if (content.empty() || content == "NA") return std::nullopt;
  // The tools themselves write points, so only a comma can be in doubt.
  const char mark = decimal_mark_ != 0 ? decimal_mark_ : decimal_mark_in(content);
  if (mark == 0 && content.find(',') != std::string_view::npos && parse_number(content, ','))
    refuse(column, "could have a decimal comma or a thousands comma. Save the file with decimal points");
  if (const auto number = parse_number(content, mark != 0 ? mark : '.')) return number;
  if (std::find(missing_values.begin(), missing_values.end(), lower_case(content)) != missing_values.end())
    return std::nullopt;
  refuse(column, decimal_mark_in(content) != 0
                     ? "has another decimal mark than the rest of the file. Use the same one throughout"
                     : "is not a number. Correct the cell or remove the line");
}

Nanos CsvReader::time(Column column, Nanos unit) const {
  const auto count = number(column);
  if (!count) return unknown_time;
  const double nanos = *count * static_cast<double>(unit);
  if (std::abs(nanos) > longest_time)
    refuse(column, "is too long a time. Correct the cell or remove the line");
  return std::llround(nanos);
}

void CsvReader::refuse(Column column, std::string_view problem) const {
  throw std::runtime_error(text("line {}: \"{}\" under {} {}.", input_.line_number(),
                                printable(cell(column).substr(0, longest_shown)),
                                printable(titles_[column.value_or(0)]), problem));
}

std::string cell_text(std::string_view cell) {
  if (cell.size() > 1 && cell.front() == '\'' &&
      std::string_view("=+-@").find(cell[1]) != std::string_view::npos)
    cell.remove_prefix(1);
  std::string plain;
  for (std::size_t at = 0; at < cell.size(); ++at) {
    plain += cell[at];
    if (cell.substr(at).starts_with("\"\"")) ++at;
  }
  return plain;
}

}  // namespace ringside
