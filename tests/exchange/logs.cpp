#include "tests/exchange/logs.hpp"

#include "capture/import/frame_logs.hpp"
#include "capture/read/reader.hpp"

namespace ringside::test {

Contents read_text(std::string_view content, std::string_view name) {
  const TempFolder folder;
  write_file(folder / name, content);
  const std::array importers{mangohud_importer(), presentmon_importer(), plain_csv_importer()};
  Contents contents;
  Summariser summariser;
  Consumer consumer = summariser.consumer();
  consumer.add = [&](const Batch& batch) {
    summariser.add(batch);
    contents.frames.insert(contents.frames.end(), batch.frames.begin(), batch.frames.end());
  };
  contents.summary = summariser.finish(read_capture(folder / name, consumer, {.more_importers = importers}));
  return contents;
}

std::string refusal(std::string_view content) {
  try {
    read_text(content);
    return {};
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

std::string replaced(std::string whole, std::string_view part, std::string_view by) {
  for (std::size_t at = whole.find(part); at != std::string::npos; at = whole.find(part, at + by.size()))
    whole.replace(at, part.size(), by);
  return whole;
}

Outcome run_ringside(Words arguments) {
  arguments.insert(arguments.begin(), ringside_program());
  return run(arguments);
}

}  // namespace ringside::test
