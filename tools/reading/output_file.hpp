#pragma once

#include <span>
#include <string>
#include <string_view>

#include "sampler/base/descriptor.hpp"

namespace ringside::tools {

// With the page's name forgotten, --html takes a log for it. Throws if that would be replaced.
void check_page_name(const std::string& page);

// Where a command writes what it made of `inputs`. A file takes the place of an older one only once it is
// complete, and never that of an input or of a capture. Every call throws if it cannot be written.
class OutputFile {
 public:
  // An empty path or "-" is standard output.
  OutputFile(const std::string& path, std::span<const std::string> inputs);
  ~OutputFile();

  void write(std::string_view bytes);
  void commit();

 private:
  [[noreturn]] void fail() const;

  std::string path_, draft_;
  Descriptor file_;
};

}  // namespace ringside::tools
