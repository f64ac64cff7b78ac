#include "overlay/panels/page.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "sampler/base/text.hpp"

namespace ringside::overlay {
namespace {

struct CauseLook {
  Colour colour;
  std::string_view verdict, cause;
};
constexpr std::array<CauseLook, cause_names.size()> cause_looks{{
    {palette::faint, "", "cause unknown"},
    {palette::gpu, "GPU-bound", "GPU work"},
    {palette::cpu, "CPU-bound", "CPU work"},
    {palette::display, "Display-bound", "display wait"},
    {palette::blocked, "Blocked", "game blocked"},
    {palette::alarm, "", "pipeline compile"},
    {palette::alarm, "", "memory allocation"},
    {palette::alarm, "", "another GPU client"},
    {palette::alarm, "", "GPU throttled"},
}};

std::string three_digits(double value, std::string_view unit) {
  const double size = std::abs(value);
  return fixed(value, size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2, unit);
}

}  // namespace

bool Page::make_room(int lines) {
  return y + static_cast<float>(lines) * line_height <= lowest || next_column();
}

bool Page::next_column() {
  if (spare_columns == 0) return false;
  --spare_columns;
  earlier_bottom = bottom();
  x += width + 2 * margin;
  y = top;
  return true;
}

void Page::rule() {
  if (y > top) canvas.fill({x, take(6) + 4, width, 1}, palette::rule);
}

float Page::heading(std::string_view title) {
  rule();
  canvas.write(x, y - 1, title, palette::label, Font::small);
  return take(line_height - 2) - 1;
}

void Page::paragraph(std::string_view words, Colour colour, int lines) {
  const std::string clean = keep_start(words, cells() * lines);
  for (std::string_view rest = clean; !rest.empty(); --lines) {
    std::size_t length = rest.size();
    if (lines > 1 && canvas.width_of(rest) > width) {
      length = rest.rfind(' ', cells());
      if (length == std::string_view::npos || length < cells() / 2) {
        for (length = cells(); (rest[length] & 0xc0) == 0x80;) --length;
      }
    }
    canvas.write(x, take(line_height - 1), keep_start(rest.substr(0, length), cells()), colour);
    rest = trim(rest.substr(length));
  }
}

void Page::pair(std::string_view label, std::string_view value, Colour colour) {
  const float line = take(line_height - 1);
  const float room = canvas.write_right(right(), line, value, colour) - x;
  canvas.write(x, line, keep_start(label, cells_in(room - cell_width)), palette::label);
}

void draw_bar(Canvas& canvas, const Rect& rect, std::optional<double> percent, Colour colour) {
  canvas.fill(rect, palette::track);
  if (!percent || !(*percent >= 0.5)) return;
  canvas.fill({rect.x, rect.y, rect.width * static_cast<float>(std::min(*percent, 100.0) / 100), rect.height},
              colour);
}

std::string fixed(std::optional<double> value, int decimals, std::string_view unit) {
  if (!value || !std::isfinite(*value)) return std::string(absent);
  constexpr std::array<double, 3> factors{1, 10, 100};
  if (std::abs(*value) >= 1e9) return text("{:.2e}{}", *value, unit);
  // Integers print several times faster than fractions, and these are most of the HUD's text.
  const long long rounded = std::llround(*value * factors.at(decimals));
  std::array<char, 24> digits{};
  std::string result(digits.data(),
                     std::to_chars(digits.data(), digits.data() + digits.size(), std::abs(rounded)).ptr);
  if (decimals > 0) {
    if (std::ssize(result) <= decimals) result.insert(0, decimals + 1 - result.size(), '0');
    result.insert(result.size() - decimals, 1, '.');
  }
  if (rounded < 0) result.insert(0, 1, '-');
  result += unit;
  return result;
}

std::string duration_text(Nanos time) {
  if (!known(time)) return std::string(absent);
  if (time >= second) return fixed(to_seconds(time), 1, " s");
  if (time == 0 || time >= 100 * microsecond) return three_digits(to_milliseconds(time), " ms");
  return three_digits(static_cast<double>(time) / microsecond, " µs");
}

std::string value_text(std::optional<double> value, std::string_view unit) {
  if (!value) return std::string(absent);
  const bool bytes = unit == "B" || unit == "B/s";
  const std::array<std::string_view, 5> prefixes =
      bytes ? std::array<std::string_view, 5>{"", "Ki", "Mi", "Gi", "Ti"}
            : std::array<std::string_view, 5>{"", "k", "M", "G", "T"};
  double number = *value;
  std::size_t prefix = 0;
  if (bytes || std::abs(number) >= 100'000) {
    for (; std::abs(number) >= 999.5 && prefix + 1 < prefixes.size(); ++prefix) number /= bytes ? 1024 : 1000;
  }
  std::string suffix = unit == "%" || (unit.empty() && prefix == 0) ? "" : " ";
  suffix.append(prefixes[prefix])
      .append(!bytes && prefix > 0 && !unit.empty() && unit[0] != '/' ? " " : "")
      .append(keep_start(unit, 10));
  const bool whole = unit == "%" || unit == "°C" || unit == "MHz" || unit == "RPM" || (bytes && prefix == 0);
  return whole && prefix == 0 ? fixed(number, 0, suffix) : three_digits(number, suffix);
}

std::string clock_text(Nanos time) {
  const Nanos seconds = std::max<Nanos>(time, 0) / second;
  if (seconds < 3600) return text("{}:{:02}", seconds / 60, seconds % 60);
  return text("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

Colour colour_of(Cause cause) { return cause_looks.at(static_cast<std::size_t>(cause)).colour; }
std::string_view verdict_text(Cause cause) { return cause_looks.at(static_cast<std::size_t>(cause)).verdict; }
std::string_view cause_text(Cause cause) { return cause_looks.at(static_cast<std::size_t>(cause)).cause; }

}  // namespace ringside::overlay
