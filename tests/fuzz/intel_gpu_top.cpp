// Links: ringside_analysis
#include "capture/import/intel_gpu_top.hpp"

#include <sys/mman.h>

#include <cstdlib>
#include <stdexcept>

#include "capture/read/reader.hpp"
#include "sampler/base/descriptor.hpp"
#include "sampler/base/text.hpp"

// Any file is refused, or gives batches in order of time whose names are printable.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace ringside;
  const Descriptor file(memfd_create("intel_gpu_top", MFD_CLOEXEC));
  if (write(file.get(), data, size) != static_cast<ssize_t>(size)) std::abort();
  const std::array importers{intel_gpu_top::json_importer(), intel_gpu_top::csv_importer()};
  const auto check = [latest = Nanos{0}](const Batch& batch) mutable {
    if (batch.time < latest) std::abort();
    latest = batch.time;
    for (const Reading& reading : batch.readings) {
      if (printable(reading.series->instance) != reading.series->instance) std::abort();
    }
  };
  try {
    // A capture of our own has other rules.
    if (std::string_view(reinterpret_cast<const char*>(data), size).find("ringside-capture") !=
        std::string_view::npos)
      return 0;
    read_capture(text("/proc/self/fd/{}", file.get()), {.add = check}, {.more_importers = importers});
  } catch (const std::runtime_error&) {
    return 0;
  }
  return 0;
}
