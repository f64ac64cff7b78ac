#include "tools/reading/read_file.hpp"

#include <unistd.h>

#include <cstdio>

#include "capture/import/frame_logs.hpp"
#include "capture/import/intel_gpu_top.hpp"
#include "capture/read/reader.hpp"
#include "sampler/base/text.hpp"
#include "tools/counters/oa/importer.hpp"
#include "tools/counters/trace/importer.hpp"

namespace ringside::tools {
namespace {

// Those of other tools' formats.
std::vector<Importer> tools_importers() {
  std::vector<Importer> importers;
  importers.push_back(mangohud_importer());
  importers.push_back(presentmon_importer());
  importers.push_back(plain_csv_importer());
  importers.push_back(intel_gpu_top::json_importer());
  importers.push_back(intel_gpu_top::csv_importer());
  importers.push_back(counters::trace_importer());
  importers.push_back(counters::oa_importer());
  return importers;
}

// Shows itself only when reading takes a while, and leaves nothing behind.
class ProgressBar {
 public:
  ~ProgressBar() {
    if (shown_) std::fputs("\r\x1b[K", stderr);
  }

  void show(double share) {
    if (now() < next_drawing_) return;
    next_drawing_ = now() + interval;
    shown_ = true;
    const std::string filled(static_cast<std::size_t>(share * width), '#');
    std::fputs(text("\rReading [{:.<{}}] {:3.0f}%", filled, width, 100 * share).c_str(), stderr);
  }

 private:
  static constexpr int width = 40;
  static constexpr Nanos interval = 100 * millisecond;

  Nanos next_drawing_ = now() + interval;
  bool shown_ = false;
};

}  // namespace

FileInfo read_file(const std::string& path, const Consumer& consumer) {
  const std::vector<Importer> importers = tools_importers();
  ProgressBar bar;
  ReadOptions options{.more_importers = importers};
  if (isatty(STDERR_FILENO) != 0) options.progress = [&bar](double share) { bar.show(share); };
  return read_capture(path, consumer, options);
}

}  // namespace ringside::tools
