#include <algorithm>

#include "capture/export/csv_writer.hpp"
#include "sampler/base/text.hpp"
#include "tools/top/fields.hpp"
#include "tools/top/records.hpp"

namespace ringside::tools {
namespace {

// A table keeps the columns that it begins with, so it begins once there are any.
class TableFormat : public RecordFormat {
 public:
  explicit TableFormat(RecordOptions options) : physical_(options.physical_engines) {}

  std::string record(const GpuState& state) final {
    if (fields_.empty()) {
      fields_ = counter_fields(state, physical_);
      for (RecordField& field : engine_fields(state, physical_)) fields_.push_back(std::move(field));
    }
    return fields_.empty() ? "" : row(fields_, state, rows_++);
  }

 private:
  virtual std::string row(const std::vector<RecordField>& fields, const GpuState& state,
                          std::uint64_t index) = 0;

  bool physical_;
  std::vector<RecordField> fields_;
  std::uint64_t rows_ = 0;
};

class CsvFormat final : public TableFormat {
 public:
  using TableFormat::TableFormat;

 private:
  std::string row(const std::vector<RecordField>& fields, const GpuState& state,
                  std::uint64_t index) override {
    std::string lines;
    CsvWriter csv([&lines](std::string_view more) { lines += more; });
    if (index == 0) {
      for (const RecordField& field : fields) csv.words(field.heading + " " + field.column);
      csv.end_row();
    }
    for (const RecordField& field : fields) {
      const auto value = field.value(state);
      csv.raw(value ? text("{:f}", *value) : "");
    }
    csv.end_row();
    csv.flush();
    return lines;
  }
};

class ListFormat final : public TableFormat {
 public:
  using TableFormat::TableFormat;

 private:
  static constexpr std::uint64_t rows_per_header = 20;

  std::string row(const std::vector<RecordField>& fields, const GpuState& state,
                  std::uint64_t index) override {
    std::string headings, columns, values;
    for (const RecordField& field : fields) {
      const std::size_t width = std::max({std::size_t{7}, field.heading.size(), field.column.size()}) + 1;
      const auto value = field.value(state);
      const bool whole = field.unit == "MHz" || field.unit == "irq/s" || field.unit == "MiB/s";
      headings += text("{:>{}}", field.heading, width);
      columns += text("{:>{}}", field.column, width);
      values += text("{:>{}}", value ? text("{:.{}f}", *value, whole ? 0 : 2) : "-", width);
    }
    return index % rows_per_header == 0 ? text("{}\n{}\n{}\n", headings, columns, values) : values + '\n';
  }
};

}  // namespace

std::unique_ptr<RecordFormat> csv_format(RecordOptions options) {
  return std::make_unique<CsvFormat>(options);
}
std::unique_ptr<RecordFormat> list_format(RecordOptions options) {
  return std::make_unique<ListFormat>(options);
}

}  // namespace ringside::tools
