#include "layer/settings/values.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <stdexcept>

#include "sampler/base/text.hpp"

namespace ringside {
namespace {

[[noreturn]] void refuse(const std::string& advice) { throw std::invalid_argument(advice); }

template <typename Words>
std::string join(const Words& words) {
  std::string result;
  for (const auto& word : words) result.append(result.empty() ? "" : ", ").append(word);
  return result;
}

std::size_t index_of(std::string_view input, std::span<const std::string_view> names) {
  const std::string word = plain_spelling(input.substr(0, 64));
  const auto found = std::find(names.begin(), names.end(), word);
  if (found == names.end()) refuse(text("did you mean {}?", nearest(word, names)));
  return found - names.begin();
}

// Takes the number off the front of `input`. NaN when there is none.
double take_number(std::string_view& input) {
  if (input.starts_with('+')) input.remove_prefix(1);
  std::string digits(input);
  if (const auto comma = digits.find(','); comma != std::string::npos) {
    const auto decimals =
        std::min(digits.find_first_not_of("0123456789", comma + 1), digits.size()) - comma - 1;
    if (decimals == 3 && digits[0] != '0')
      refuse("the comma could mean thousands or decimals; leave it out or use a point");
    digits[comma] = '.';
  }
  double number = NAN;
  const auto end = std::from_chars(digits.data(), digits.data() + digits.size(), number).ptr;
  input = trim(input.substr(end - digits.data()));
  return number;
}

// Each kind of value has a read(), a show() and a describe().

void read(bool* flag, std::string_view input) {
  constexpr std::string_view names[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};
  *flag = index_of(input, names) % 2 == 1;
}
std::string show(const bool* flag) { return *flag ? "true" : "false"; }
std::string describe(const bool*) { return "true, false"; }

std::string show(Number field) { return text("{}", *field.value); }
std::string describe(Number field) { return text("{} to {}", field.least, field.most); }
void read(Number field, std::string_view input) {
  double number = take_number(input);
  if (input == "%" && field.most < 10) {
    number /= 100;
  } else if (!input.empty() || !std::isfinite(number)) {
    refuse(text("write a number from {}", describe(field)));
  }
  if (!(number >= field.least && number <= field.most)) {
    refuse(text("it goes from {}; did you mean {}?", describe(field),
                number > field.most ? field.most : field.least));
  }
  *field.value = static_cast<float>(number);
}

std::string show(Count field) { return std::to_string(*field.value); }
std::string describe(Count field) { return text("{} to {}", field.least, field.most); }
void read(Count field, std::string_view input) {
  float number = 0;
  read(Number{&number, static_cast<float>(field.least), static_cast<float>(field.most)}, input);
  if (number != std::round(number))
    refuse(text("write a whole number; did you mean {}?", std::round(number)));
  *field.value = static_cast<int>(number);
}

void read(Duration field, std::string_view input) { *field.value = parse_duration(input); }
std::string show(Duration field) { return text("{:g}", to_seconds(*field.value)); }
std::string describe(Duration) { return "seconds, or a time such as 500ms or 2min"; }

void read(Choice field, std::string_view input) {
  *field.value = static_cast<unsigned char>(index_of(input, field.names));
}
std::string show(Choice field) { return std::string(field.names[*field.value]); }
std::string describe(Choice field) { return join(field.names); }

// A relative path would land in whichever folder the game happens to run in.
void read(Path field, std::string_view input) {
  const char* home = std::getenv("HOME");
  std::string path(input);
  for (const std::string_view prefix : {"~/", "$HOME/"}) {
    if (!input.starts_with(prefix)) continue;
    if (home == nullptr) refuse("HOME is not set; write the full path");
    path.replace(0, prefix.size() - 1, home);
  }
  if (!path.empty() && path[0] != '/') refuse("write a path that begins with / or ~/");
  *field.value = path;
}
std::string show(Path field) { return *field.value; }
std::string describe(Path) { return "a path that begins with / or ~/"; }

void read(Word field, std::string_view input) {
  if (input.find_first_of(" ,;:") != std::string_view::npos) refuse("write one name");
  *field.value = input;
}
std::string show(Word field) { return *field.value; }
std::string describe(Word) { return "a name"; }

void read(List* list, std::string_view input) {
  std::string items(input);
  std::replace(items.begin(), items.end(), ';', ',');
  std::erase(items, '"');
  list->clear();
  for (const auto item : split(items, ',')) {
    if (!trim(item).empty()) list->emplace_back(trim(item));
  }
}
std::string show(const List* list) { return join(*list); }
std::string describe(const List*) { return "names with commas between them"; }

void read(Hotkey* hotkey, std::string_view input) { *hotkey = parse_hotkey(input); }
std::string show(const Hotkey* hotkey) { return to_text(*hotkey); }
std::string describe(const Hotkey*) { return "a key with any of Ctrl, Shift, Alt and Super, or none"; }

}  // namespace

void assign(const Field& field, std::string_view input) {
  std::visit([input](auto kind) { read(kind, input); }, field);
}

std::string current_value(const Field& field) {
  return std::visit([](auto kind) { return show(kind); }, field);
}

std::string allowed_values(const Field& field) {
  return std::visit([](auto kind) { return describe(kind); }, field);
}

Nanos parse_duration(std::string_view input) {
  constexpr std::pair<std::string_view, Nanos> units[] = {
      {"", second},       {"s", second},        {"sec", second},     {"ms", millisecond},
      {"m", 60 * second}, {"min", 60 * second}, {"h", 3600 * second}};
  const double number = take_number(input);
  for (const auto& [name, length] : units) {
    const double time = number * static_cast<double>(length);
    if (lower_case(input) == name && time >= 0 && time <= longest_duration) return std::llround(time);
  }
  refuse("write seconds, or a time such as 500ms or 2min, from 0 to a week");
}

std::string plain_spelling(std::string_view word) {
  std::string result = lower_case(word);
  std::replace_if(
      result.begin(), result.end(), [](char letter) { return letter == '_' || letter == ' '; }, '-');
  return result;
}

}  // namespace ringside
