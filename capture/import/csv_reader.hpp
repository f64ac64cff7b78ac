#pragma once

#include <initializer_list>
#include <optional>
#include <string>

#include "capture/import/cells.hpp"
#include "capture/read/importer.hpp"

namespace ringside {

// Reads the rows of a CSV file by column name, also after a spreadsheet has saved it: with another separator,
// decimal commas, grouped digits, quotes, lines above the header and empty rows. Errors name the line.
class CsvReader {
 public:
  // Column names, in lower case and without spaces or underscores.
  struct Header {
    std::vector<std::string> names;
    bool has(std::string_view name) const;
  };
  using HeaderTest = bool (*)(const Header&);
  using Column = std::optional<std::size_t>;

  static bool has_header(std::string_view head, HeaderTest test);

  // Reads up to the header.
  CsvReader(Input& input, FileInfo& info, HeaderTest test);

  // The first of these that the file has, in any letter case.
  Column column(std::initializer_list<std::string_view> names) const;
  const std::vector<std::vector<std::string>>& lines_above() const { return above_; }

  bool next_row();
  std::string_view cell(Column column) const {
    return column && *column < cells_.size() ? cells_[*column] : "";
  }
  // Whether the file stops in this cell, with no line end after it.
  bool may_be_cut(Column column) const;
  // Empty where the file has no value. Throws for text that is not a number.
  std::optional<double> number(Column column) const;
  // A number of `unit`s, or unknown.
  Nanos time(Column column, Nanos unit) const;

  [[noreturn]] void refuse(Column column, std::string_view problem) const;

 private:
  void find_decimal_mark();

  Input& input_;
  FileInfo& info_;
  char separator_ = ',', decimal_mark_ = 0;
  Header header_;
  std::vector<std::string> titles_;
  std::vector<std::vector<std::string>> above_;
  std::string line_;
  Cells cells_;
  std::size_t previous_width_ = 0;
};

// The text of a cell, without what quoting and protection from formulas added.
std::string cell_text(std::string_view cell);

}  // namespace ringside
