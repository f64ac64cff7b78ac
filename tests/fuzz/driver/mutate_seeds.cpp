// Stands in for libFuzzer in an ordinary build: gives a fuzz target its seeds, then the same mutations of
// them on every run.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <random>
#include <string>
#include <vector>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

namespace {

constexpr int default_rounds = 2000;

std::vector<std::string> read_seeds(const std::filesystem::path& folder) {
  std::error_code missing;
  std::vector<std::string> seeds;
  for (const auto& entry : std::filesystem::directory_iterator(folder, missing)) {
    std::ifstream file(entry.path(), std::ios::binary);
    seeds.emplace_back(std::istreambuf_iterator<char>(file), std::istreambuf_iterator<char>());
  }
  std::sort(seeds.begin(), seeds.end());
  return seeds;
}

void mutate(std::string& input, const std::vector<std::string>& seeds, std::mt19937& random) {
  constexpr const char* awkward[] = {
      "nan", "inf", "-1", "0",  "1e308",           "4294967296", "9223372036854775807",
      "\"",  ",",   "\n", "\r", "\xff\xff\xff\xff"};
  const auto below = [&random](std::size_t limit) { return random() % limit; };
  const std::size_t place = below(input.size() + 1);
  const std::size_t length = 1 + below(16);
  const std::string& other = seeds[below(seeds.size())];
  switch (below(6)) {
    case 0:
      input.replace(place, 1, 1, static_cast<char>(random()));
      break;
    case 1:
      input.erase(place, length);
      break;
    case 2:
      input.resize(place);
      break;
    case 3:
      input.replace(place, length % 3, awkward[below(std::size(awkward))]);
      break;
    case 4:
      input.replace(place, length, length, '\0');
      break;
    default:
      input.insert(place, other, below(other.size() + 1), 4 * length);
  }
}

void feed(const std::string& input) {
  // A block of the exact size lets a sanitizer see a read past the end.
  std::vector<std::uint8_t> bytes(input.begin(), input.end());
  bytes.reserve(1);
  LLVMFuzzerTestOneInput(bytes.data(), bytes.size());
}

}  // namespace

int main(int argc, char** argv) {
  const auto seeds = argc > 1 ? read_seeds(argv[1]) : std::vector<std::string>{};
  if (seeds.empty()) {
    std::fprintf(stderr, "usage: %s FOLDER_OF_SEEDS [ROUNDS]\n", argv[0]);
    return 2;
  }
  const int rounds = argc > 2 ? std::atoi(argv[2]) : default_rounds;
  feed("");
  for (const std::string& seed : seeds) feed(seed);
  std::mt19937 random(1);
  for (int round = 0; round < rounds; ++round) {
    std::string input = seeds[round % seeds.size()];
    for (auto edits = 1 + random() % 4; edits > 0; --edits) mutate(input, seeds, random);
    feed(input);
  }
  std::printf("%zu seeds and %d mutations\n", seeds.size(), rounds);
}
