#include "capture/read/reader.hpp"

#include <stdexcept>
#include <utility>

#include "capture/read/native.hpp"
#include "sampler/base/text.hpp"

namespace ringside {
namespace {

std::vector<Importer> built_in_importers() {
  std::vector<Importer> importers;
  importers.push_back(native_importer());
  return importers;
}

Importer choose_importer(Input& input, std::span<const Importer> more) {
  const std::string_view head = input.peek(Importer::head_size);
  if (head.empty()) {
    throw std::runtime_error(input.cut_off()
                                 ? "it is cut off or damaged before its first record. Record it again."
                                 : "it is empty. Record a capture with: ringside run --capture FILE -- GAME");
  }
  std::vector<Importer> importers = built_in_importers();
  importers.insert(importers.end(), more.begin(), more.end());
  std::string names;
  for (const Importer& importer : importers) {
    if (importer.recognises(head)) return importer;
    names += text("{}{}", names.empty() ? "" : ", ", importer.name);
  }
  throw std::runtime_error(text("it is not in a format that Ringside reads. Give one of these: {}.", names));
}

}  // namespace

void Import::begin() {
  if (!std::exchange(begun_, true) && consumer_.begin) consumer_.begin(info.subject);
}

void Import::add(const Batch& batch) {
  begin();
  consumer_.add(batch);
}

FileInfo read_capture(const std::string& path, const Consumer& consumer, const ReadOptions& options) {
  try {
    Input input(path, options.progress);
    const Importer importer = choose_importer(input, options.more_importers);
    Import import(consumer);
    import.info.format = importer.name;
    importer.read(input, import);
    import.begin();
    import.info.cut_off |= input.cut_off();
    if (input.damaged())
      import.info.notes.emplace_back("Its compressed data is damaged, so the file was read up to there.");
    return std::move(import.info);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(text("{}: {}", path == "-" ? "standard input" : printable(path), error.what()));
  }
}

}  // namespace ringside
