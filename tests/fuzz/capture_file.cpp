// Links: ringside_analysis
#include <sys/mman.h>

#include <cstdlib>
#include <stdexcept>

#include "capture/read/reader.hpp"
#include "capture/report/report.hpp"
#include "sampler/base/descriptor.hpp"
#include "sampler/base/text.hpp"

using namespace ringside;

// Any file is refused, or gives reports in which its text stays text.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const Descriptor file(memfd_create("capture", MFD_CLOEXEC));
  if (write(file.get(), data, size) != static_cast<ssize_t>(size)) std::abort();
  Summariser summariser;
  Plots plots;
  Consumer consumer = summariser.consumer();
  consumer.needs_submissions = true;
  consumer.add = [&](const Batch& batch) {
    summariser.add(batch);
    plots.add(batch);
  };
  FileInfo info;
  try {
    info = read_capture(text("/proc/self/fd/{}", file.get()), consumer);
  } catch (const std::runtime_error&) {
    return 0;
  }
  const Summary summary = summariser.finish(std::move(info));
  for (const std::string& output :
       {text_report(summary), json_report(summary), html_report(summary, plots)}) {
    for (const std::string_view line : split(output, '\n')) {
      if (printable(line) != line) std::abort();
    }
  }
  return 0;
}
