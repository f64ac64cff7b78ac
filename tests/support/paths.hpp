#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace ringside::test {

namespace fs = std::filesystem;

fs::path source_tree();
fs::path product_tree();  // holds bin/, lib/ and share/
fs::path test_tree();     // holds the tests' own bin/ and lib/
std::string ringside_program();

// Published readings from real GPUs, named by RINGSIDE_SAMPLES. Empty without them.
fs::path samples();

// What tests/setup/ has fetched, named by RINGSIDE_TEST_CACHE.
fs::path test_cache();
inline fs::path current_vulkan() { return test_cache() / "current-vulkan"; }

// RINGSIDE_TEST_STACK: empty for the system's Vulkan, "current" for current_vulkan(), or "i386".
std::string test_stack();

// RINGSIDE_TEST_DRIVER: the manifest of a GPU's driver that takes lavapipe's place, or empty.
std::string test_driver();

std::string read_file(const fs::path& path);
void write_file(const fs::path& path, std::string_view content);  // makes missing folders

// A private folder, removed with its contents afterwards.
class TempFolder {
 public:
  TempFolder();
  ~TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;

  const fs::path& path() const { return path_; }
  std::string operator/(std::string_view name) const { return path_ / name; }

 private:
  fs::path path_;
};

}  // namespace ringside::test
