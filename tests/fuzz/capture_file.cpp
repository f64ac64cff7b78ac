// Links: ringside_analysis
#include <sys/mman.h>

#include <cstdlib>
#include <stdexcept>

#include "capture/compare/comparison.hpp"
#include "capture/export/export.hpp"
#include "capture/read/reader.hpp"
#include "capture/report/report.hpp"
#include "sampler/base/descriptor.hpp"
#include "sampler/base/text.hpp"

using namespace ringside;

namespace {

void check_is_text(std::string_view output) {
  for (const std::string_view line : split(output, '\n')) {
    if (printable(line) != line) std::abort();
  }
}

// One export for each input keeps the runs quick. Its size chooses which.
std::unique_ptr<Exporter> choose_exporter(std::size_t size, const Sink& sink) {
  if (size % 8 < 5) return plain_csv_exporter(sink, static_cast<CsvTable>(size % 8));
  if (size % 8 == 5) return mangohud_exporter(sink);
  return size % 8 == 6 ? presentmon_exporter(sink) : perfetto_exporter(sink);
}

}  // namespace

// Any file is refused, or gives reports, comparisons and exports in which its text stays text.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const Descriptor file(memfd_create("capture", MFD_CLOEXEC));
  if (write(file.get(), data, size) != static_cast<ssize_t>(size)) std::abort();
  Summariser summariser;
  Plots plots;
  std::string exported;
  const auto exporter = choose_exporter(size, [&](std::string_view block) { exported += block; });
  Export job(*exporter);
  const Consumer to_export = job.consumer();
  Consumer consumer;
  consumer.begin = [&](const Subject& subject) {
    summariser.begin(subject);
    to_export.begin(subject);
  };
  consumer.add = [&](const Batch& batch) {
    summariser.add(batch);
    plots.add(batch);
    to_export.add(batch);
  };
  FileInfo info;
  try {
    info = read_capture(text("/proc/self/fd/{}", file.get()), consumer);
  } catch (const std::runtime_error&) {
    return 0;
  }
  const Summary summary = summariser.finish(std::move(info));
  plots.finish();
  job.finish();
  for (const std::string& output :
       {text_report(summary), json_report(summary), html_report(summary, plots), exported}) {
    check_is_text(output);
  }
  if (!summary.frames.mean_fps) return 0;
  Comparison comparison;
  comparison.add("a", summary);
  comparison.add("b", summary);
  check_is_text(html_comparison(comparison));
  return 0;
}
