#pragma once

#include <cstdlib>
#include <map>
#include <string>

#include "sampler/base/text.hpp"

namespace ringside::test {

// key=value words, by which a test sets up the fake driver, the shim and the test game.
class Options {
 public:
  Options() = default;
  explicit Options(const char* variable) {
    const char* words = std::getenv(variable);
    for (const auto word : split(words != nullptr ? words : "", ' ')) add(word);
  }

  void add(std::string_view word) {
    const auto parts = split(word, '=');
    values_[std::string(parts[0])] = parts.size() > 1 ? parts[1] : "1";
  }

  bool has(const std::string& key) const { return values_.contains(key); }
  std::string word(const std::string& key, const std::string& otherwise = {}) const {
    return has(key) ? values_.at(key) : otherwise;
  }
  std::int64_t number(const std::string& key, std::int64_t otherwise = 0) const {
    return has(key) ? std::stoll(values_.at(key), nullptr, 0) : otherwise;
  }

 private:
  std::map<std::string, std::string> values_;
};

}  // namespace ringside::test
