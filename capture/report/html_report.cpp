#include "capture/report/page_data.hpp"
#include "capture/report/report.hpp"
#include "capture/report/sections.hpp"
#include "sampler/base/text.hpp"

std::string_view embedded_report_script();

namespace ringside {
namespace {

using namespace report;

std::string section(const Table& table) { return is_blank(table) ? "" : to_html(table); }

std::string tiles(const Summary& summary) {
  const FrameStatistics& frames = summary.frames;
  const std::pair<std::string_view, std::string> figures[] = {
      {"Mean", figure(frames.mean_fps, 1, "fps")},
      {"1% low", figure(frames.low_1_fps, 1, "fps")},
      {"0.1% low", figure(frames.low_01_fps, 1, "fps")},
      {"Worst frame", figure(frames.max, 1, "ms")},
      {"Hitches", text("{}", summary.hitches.size())},
      {"Bound by", std::string(verdict_words(summary.verdict.bound_by))}};
  std::string out = "<div class=\"tiles\">";
  for (const auto& [name, value] : figures) out += text("<div class=\"tile\">{}<b>{}</b></div>", name, value);
  return out + "</div>\n";
}

std::string toolbar(bool has_frames) {
  return text(R"(<nav>
<button id="zoom-in" title="Zoom in">+</button><button id="zoom-out" title="Zoom out">−</button>
<button id="earlier" title="Earlier">←</button><button id="later" title="Later">→</button>
<button id="whole">Whole run</button>{}<output id="range"></output>
<span class="faint">Drag or Ctrl+wheel to zoom, Shift+wheel to move, double-click to reset</span>
</nav>
)",
              has_frames ? "<button id=\"worst\">Worst frame</button>" : "");
}

std::string frame_sections(const Summary& summary) {
  return text(R"(<div id="hitches">{}</div>
<div class="grid">{}{}</div>
<section class="plot" id="histogram"><h2>Frames by frame time</h2><span class="key">both axes are logarithmic</span><canvas></canvas></section>
{})",
              section(hitch_table(summary, most_hitches_on_page)), section(frame_rate_table(summary)),
              section(verdict_table(summary)), section(frame_time_table(summary)));
}

}  // namespace

std::string html_report(const Summary& summary, const Plots& plots) {
  const bool has_frames = summary.frames.count > 0;
  std::string body = text("<header><h1>{}</h1><p class=\"faint\">{}</p></header>\n",
                          html_escaped(title(summary)), html_escaped(byline(summary)));
  for (const std::string& warning : warnings(summary))
    body += text("<p class=\"note\">{}</p>\n", html_escaped(warning));
  if (has_frames) body += tiles(summary);
  body += toolbar(has_frames) + "<div id=\"timeline\"></div>\n";
  if (has_frames) body += frame_sections(summary);
  body +=
      text("<div class=\"grid\">{}{}</div>\n", section(queue_table(summary)), section(cost_table(summary)));
  body += "<div id=\"sensors\" class=\"grid\"></div>\n";
  for (const SeriesGroup group :
       {SeriesGroup::engine, SeriesGroup::sensor, SeriesGroup::oa, SeriesGroup::oa_range})
    body += section(series_table(summary, group));
  body += section(mark_table(summary));
  body += text("<script id=\"data\" type=\"application/json\">{}</script>\n<script>\n{}</script>\n",
               page_data(summary, plots), embedded_report_script());
  return html_page(title(summary) + " – Ringside report", body);
}

}  // namespace ringside
