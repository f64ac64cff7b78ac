// Links: ringside_analysis
#include <sys/mman.h>

#include <array>
#include <cstdlib>

#include "capture/export/export.hpp"
#include "capture/import/frame_logs.hpp"
#include "capture/read/reader.hpp"
#include "sampler/base/descriptor.hpp"
#include "sampler/base/text.hpp"

namespace ringside {
namespace {

void read_bytes(std::string_view bytes, const Consumer& consumer) {
  const Descriptor file(memfd_create("log", MFD_CLOEXEC));
  if (write(file.get(), bytes.data(), bytes.size()) != static_cast<ssize_t>(bytes.size())) std::abort();
  const std::array importers{mangohud_importer(), presentmon_importer(), plain_csv_importer()};
  read_capture(text("/proc/self/fd/{}", file.get()), consumer, {.more_importers = importers});
}

std::size_t count_frames(std::string_view bytes) {
  std::size_t count = 0;
  read_bytes(bytes, {.add = [&](const Batch& batch) {
               for (const Frame& frame : batch.frames) count += frame.duration() > 0;
             }});
  return count;
}

// Whatever is accepted can be exported, which diagnoses it too, and the export can be read again.
void check(std::string_view bytes) {
  std::size_t frames = 0;
  try {
    frames = count_frames(bytes);
  } catch (const std::runtime_error&) {
    return;
  }
  std::string out;
  const Sink sink = [&out](std::string_view block) { out += block; };
  for (const auto& exporter : {perfetto_exporter(sink), presentmon_exporter(sink),
                               plain_csv_exporter(sink, CsvTable::frames), mangohud_exporter(sink)}) {
    out.clear();
    Export job(*exporter);
    read_bytes(bytes, job.consumer());
    job.finish();
  }
  try {
    if (count_frames(out) != frames) std::abort();
  } catch (const std::runtime_error&) {
    // A run of months, or one without frames, is refused.
  }
}

}  // namespace
}  // namespace ringside

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  ringside::check({reinterpret_cast<const char*>(data), size});
  return 0;
}
