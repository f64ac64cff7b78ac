#include <algorithm>
#include <span>
#include <tuple>
#include <vector>

#include "overlay/panels/panels.hpp"
#include "sampler/common_metrics.hpp"

// These panels name no metric: whatever a source reports is shown by its own label and unit.
namespace ringside::overlay {
namespace {

using Readings = std::vector<const Reading*>;

bool is_oa(const Series& series) { return series.name.starts_with(metrics::oa_prefix); }

std::string label_of(const Series& series) {
  const std::string& label = series.label.empty() ? series.name : series.label;
  return series.instance.empty() || is_oa(series) ? label : label + " " + series.instance;
}

void draw_value(Page& page, const Reading& reading) {
  constexpr float value_width = 80, source_width = 58;
  const Series& series = *reading.series;
  const float top = page.take(line_height - 1);
  const std::string value = value_text(reading.value, series.unit);
  const float value_begin =
      std::min(page.canvas.write_right(page.right(), top, value, palette::text), page.right() - value_width);
  if (series.unit == "%")
    draw_bar(page.canvas, {page.right() - value_width + 4, top + 6, 44, 6}, reading.value);
  float label_end = value_begin;
  if (!is_oa(series)) {
    label_end = page.canvas.write_right(
        value_begin - 2, top, keep_start(series.source, cells_in(source_width)), palette::faint, Font::small);
  }
  page.canvas.write(page.x, top, keep_start(label_of(series), cells_in(label_end - page.x - 4)),
                    palette::label);
}

// Series that are missing for the same reason share one explanation.
bool draw_absences(Page& page, Readings missing) {
  while (!missing.empty()) {
    if (!page.make_room(6)) return false;
    const std::string& reason = missing.front()->reason;
    std::string labels;
    std::erase_if(missing, [&](const Reading* reading) {
      if (reading->reason != reason) return false;
      labels += (labels.empty() ? "" : ", ") + label_of(*reading->series);
      return true;
    });
    page.take(2);
    page.paragraph(labels, palette::label, 2);
    page.paragraph(std::string(absent) + " " + (reason.empty() ? "no value" : reason), palette::faint, 4);
  }
  return true;
}

bool draw_section(Page& page, const std::string& title, std::span<const Reading* const> readings) {
  if (!page.make_room(4)) return false;
  page.heading(keep_start(title, page.cells()));
  Readings missing;
  for (const Reading* reading : readings) {
    if (!reading->value) {
      missing.push_back(reading);
      continue;
    }
    if (!page.make_room(1)) return false;
    if (page.y == page.top) page.heading(keep_start(title, page.cells()));
    draw_value(page, *reading);
  }
  return draw_absences(page, std::move(missing));
}

// Draws one section for each title that `title_of` gives the chosen series.
template <typename Key, typename Title>
void draw_sections(Page& page, Readings readings, const Key& key_of, const Title& title_of) {
  const auto before = [&](const Reading* left, const Reading* right) {
    return key_of(*left->series) < key_of(*right->series);
  };
  std::stable_sort(readings.begin(), readings.end(), before);
  for (auto first = readings.begin(); first != readings.end();) {
    const auto end = std::upper_bound(first, readings.end(), *first, before);
    if (!draw_section(page, title_of(*(*first)->series), {first, end})) {
      return page.paragraph("… the rest is in captures", palette::faint, 1);
    }
    first = end;
  }
}

Readings choose(const Snapshot& snapshot, bool oa) {
  Readings chosen;
  for (const Reading& reading : snapshot.readings) {
    if (is_oa(*reading.series) == oa) chosen.push_back(&reading);
  }
  return chosen;
}

}  // namespace

void draw_oa_counters(Page& page, const Snapshot& snapshot) {
  draw_sections(
      page, choose(snapshot, true),
      [](const Series& series) { return std::tie(series.device, series.instance); },
      [](const Series& series) { return "WHOLE GPU · OA " + series.instance; });
}

void draw_all_series(Page& page, const Snapshot& snapshot) {
  draw_sections(
      page, choose(snapshot, false),
      [](const Series& series) { return std::tie(series.scope, series.device); },
      [](const Series& series) {
        const std::string scope = series.scope == Scope::game  ? "THIS GAME"
                                  : series.scope == Scope::gpu ? "WHOLE GPU"
                                                               : "SYSTEM";
        if (series.scope == Scope::game && series.device.empty()) return std::string("THIS GAME'S PROCESS");
        return series.device.empty() ? scope : scope + " · " + series.device;
      });
}

}  // namespace ringside::overlay
