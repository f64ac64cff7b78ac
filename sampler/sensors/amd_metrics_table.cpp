#include "sampler/sensors/amd_metrics_table.hpp"

namespace ringside {
namespace {

using Value = AmdMetricsTable::Value;

// Little-endian fields. All ones means that the chip lacks it.
class Fields {
 public:
  explicit Fields(std::string_view bytes) : bytes_(bytes) {}

  std::optional<std::uint64_t> raw(std::size_t offset, std::size_t size) const {
    if (offset + size > bytes_.size()) return std::nullopt;
    std::uint64_t value = 0;
    for (std::size_t i = size; i-- > 0;) value = value << 8 | static_cast<unsigned char>(bytes_[offset + i]);
    if (value == UINT64_MAX >> (64 - 8 * size)) return std::nullopt;
    return value;
  }
  Value u16(std::size_t offset, double divisor = 1) const { return divided(raw(offset, 2), divisor); }
  Value u32(std::size_t offset, double divisor = 1) const { return divided(raw(offset, 4), divisor); }
  Value u64(std::size_t offset) const { return divided(raw(offset, 8), 1); }

 private:
  static Value divided(std::optional<std::uint64_t> value, double divisor) {
    return value ? Value(static_cast<double>(*value) / divisor) : std::nullopt;
  }

  std::string_view bytes_;
};

Value either(Value first, Value otherwise) { return first ? first : otherwise; }

// An APU counts in percent or in hundredths, by chip and firmware. Only 0 and values past 100 show which.
Value apu_activity(Value raw, bool known_hundredths) {
  return raw && (known_hundredths || *raw == 0 || *raw > 100) ? Value(*raw / 100) : std::nullopt;
}

void read_limits(AmdMetricsTable& table, std::optional<std::uint64_t> chip_bits,
                 std::optional<std::uint64_t> bits) {
  if (!bits) {
    if (chip_bits) table.limited_somehow = *chip_bits != 0;
    return;
  }
  // RDNA 3 sets the hotspot bit while it is cool.
  if (table.junction_temperature.value_or(0) < 95) *bits &= ~(std::uint64_t{1} << 36);
  const auto group = [&](int number) { return (*bits >> 16 * number & 0xffff) != 0; };
  table.limited = {group(0), group(1), group(2), group(3)};
}

void read_discrete(AmdMetricsTable& table, const Fields& fields) {
  const std::size_t first = table.content == 0 ? 16 : 4;
  table.temperature = fields.u16(first);
  table.junction_temperature = fields.u16(first + 2);
  table.memory_temperature = fields.u16(first + 4);
  table.busy = fields.u16(first + 12);
  table.memory_busy = fields.u16(first + 14);
  table.video_busy = fields.u16(first + 16);
  table.power = fields.u16(first + 18);
  table.energy_steps = table.content == 0 ? fields.u32(36) : fields.u64(24);
  table.clock = either(fields.u16(54), fields.u16(40));
  table.memory_clock = either(fields.u16(58), fields.u16(44));
  table.fan = fields.u16(72);
  read_limits(table, fields.raw(68, 4), table.content == 3 ? fields.raw(112, 8) : std::nullopt);
}

void read_apu(AmdMetricsTable& table, const Fields& fields) {
  const bool first_layout = table.content == 0;
  const std::size_t temperatures = first_layout ? 16 : 4, activity = first_layout ? 40 : 28;
  const std::size_t shift = first_layout ? 4 : 0;
  table.temperature = fields.u16(temperatures, 100);
  table.soc_temperature = fields.u16(temperatures + 2, 100);
  table.busy = apu_activity(fields.u16(activity), table.content == 1);
  table.video_busy = apu_activity(fields.u16(activity + 2), table.content == 1);
  table.package_power = fields.u16(shift + 40, 1000);
  table.power = fields.u16(shift + 46, 1000);
  table.clock = either(fields.u16(shift + 76), fields.u16(shift + 64));
  table.memory_clock = either(fields.u16(shift + 80), fields.u16(shift + 68));
  read_limits(table, fields.raw(shift + 108, 4), table.content >= 2 ? fields.raw(120, 8) : std::nullopt);
}

void read_strix(AmdMetricsTable& table, const Fields& fields) {
  table.temperature = fields.u16(4, 100);
  table.soc_temperature = fields.u16(6, 100);
  table.busy = apu_activity(fields.u16(42), false);
  table.video_busy = apu_activity(fields.u16(44), false);
  if (const Value megabytes = fields.u16(94)) table.ram_reads = *megabytes * 1e6;
  if (const Value megabytes = fields.u16(96)) table.ram_writes = *megabytes * 1e6;
  table.package_power = fields.u32(112, 1000);
  table.power = fields.u32(124, 1000);
  table.clock = fields.u16(174);
  table.memory_clock = fields.u16(186);
  if (!fields.u32(228)) return;
  // The counters are prochot, three power limits, and the heat of the cores, the GPU and the rest.
  const auto count = [&](std::size_t index) { return fields.u32(228 + 4 * index).value_or(0); };
  table.limited_count = {count(1) + count(2) + count(3), 0, count(0) + count(5) + count(6), 0};
}

std::size_t size_of_version(int format, int content) {
  constexpr std::array<std::array<std::size_t, 5>, 3> sizes{
      {{80, 96, 104, 120}, {120, 120, 128, 152, 164}, {260}}};
  return format >= 1 && format <= 3 && content < 5 ? sizes[format - 1][content] : 0;
}

}  // namespace

std::optional<AmdMetricsTable> decode_amd_metrics(std::string_view bytes) {
  if (bytes.size() < 4) return std::nullopt;
  AmdMetricsTable table{.format = static_cast<unsigned char>(bytes[2]),
                        .content = static_cast<unsigned char>(bytes[3])};
  const auto size = static_cast<std::size_t>(Fields(bytes).raw(0, 2).value_or(0));
  const std::size_t needed = size_of_version(table.format, table.content);
  if (needed == 0 || size < needed || size > bytes.size()) return std::nullopt;
  (table.format == 1   ? read_discrete
   : table.format == 2 ? read_apu
                       : read_strix)(table, Fields(bytes.substr(0, size)));
  return table;
}

}  // namespace ringside
