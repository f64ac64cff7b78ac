#include "tests/support/paths.hpp"

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace ringside::test {
namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

fs::path source_tree() { return SOURCE_TREE; }
fs::path product_tree() { return PRODUCT_TREE; }
fs::path test_tree() { return TEST_TREE; }
std::string ringside_program() { return product_tree() / "bin/ringside"; }

fs::path samples() { return variable("RINGSIDE_SAMPLES"); }
fs::path test_cache() { return variable("RINGSIDE_TEST_CACHE"); }
std::string test_driver() { return variable("RINGSIDE_TEST_DRIVER"); }
std::string test_stack() { return variable("RINGSIDE_TEST_STACK"); }

std::string read_file(const fs::path& path) {
  std::ostringstream content;
  content << std::ifstream(path, std::ios::binary).rdbuf();
  return content.str();
}

void write_file(const fs::path& path, std::string_view content) {
  fs::create_directories(path.parent_path());
  std::ofstream(path, std::ios::binary) << content;
}

TempFolder::TempFolder() {
  std::string pattern = fs::temp_directory_path() / "ringside-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make " + pattern);
  path_ = pattern;
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace ringside::test
