#include "layer/settings/parser.hpp"

#include <ini.h>

#include <algorithm>
#include <stdexcept>

#include "layer/settings/game_name.hpp"
#include "layer/settings/table.hpp"
#include "sampler/base/text.hpp"

// Debian's inih has its line limit in a variable; other builds fix it when they are compiled.
extern "C" [[gnu::weak]] int ini_max_line;  // NOLINT(readability-redundant-declaration)

namespace ringside {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::size_t most_mistakes = 20, longest_quote = 80;
constexpr std::size_t longest_section = 49;  // inih cuts a longer name

struct Entry {
  std::string key, value;
  int line = 0;  // 0 in RINGSIDE_CONFIG
};

const Setting* find_setting(std::string_view key) {
  const std::string wanted = plain_spelling(key);
  for (const Setting& setting : setting_table()) {
    if (setting.key.size() == wanted.size() && plain_spelling(setting.key) == wanted) return &setting;
  }
  return nullptr;
}

// The length of the quoted value that `input` begins with, or 0. A list of quoted names is not one value.
std::size_t quoted_length(std::string_view input) {
  if (!input.starts_with('"') && !input.starts_with('\'')) return 0;
  return input.find(input[0], 1) + 1;
}

// Text copied from a web page has no-break spaces.
std::string with_plain_spaces(std::string_view input) {
  constexpr std::string_view no_break = "\xc2\xa0";
  std::string result;
  for (auto at = input.find(no_break); at != npos; at = input.find(no_break)) {
    result.append(input.substr(0, at)).push_back(' ');
    input.remove_prefix(at + no_break.size());
  }
  return result.append(input);
}

class Parser {
 public:
  explicit Parser(const SettingsInput& input) : input_(input), rest_(input.file) {}

  ParsedSettings parse() && {
    Settings& settings = result_.settings;
    settings.game = input_.game;
    read_file();
    for (const Entry& entry : general_) apply(entry);
    for (const Entry& entry : for_game_) apply(entry);
    read_overrides();
    if (settings.version > Settings{}.version) {
      result_.mistakes.push_back(
          text("{} is from a newer Ringside; update to use all of it", input_.file_name));
    }
    const auto is_game = [this](const std::string& name) { return names_game(name, input_.game); };
    settings.ignored = std::any_of(settings.ignore.begin(), settings.ignore.end(), is_game) ||
                       std::any_of(settings.also_ignore.begin(), settings.also_ignore.end(), is_game);
    check_hotkeys();
    return std::move(result_);
  }

 private:
  void complain(int line, const std::string& message) {
    if (result_.mistakes.size() >= most_mistakes) return;
    result_.mistakes.push_back(line > 0 ? text("{}:{}: {}", input_.file_name, line, message)
                                        : text("RINGSIDE_CONFIG: {}", message));
  }

  void complain_of_key(int line, std::string_view key) {
    if (result_.mistakes.size() >= most_mistakes) return;
    key = key.substr(0, longest_quote);
    std::vector<std::string_view> keys;
    for (const Setting& setting : setting_table()) keys.push_back(setting.key);
    complain(line, find_setting(key) != nullptr ? text("'{0}' has no value; write {0}=VALUE", key)
                                                : text("'{}' is not a setting; did you mean {}?", key,
                                                       nearest(lower_case(key), keys)));
  }

  void apply(const Entry& entry) {
    const Setting* setting = find_setting(entry.key);
    if (setting == nullptr) return complain_of_key(entry.line, entry.key);
    try {
      assign(setting->field(result_.settings), entry.value);
    } catch (const std::invalid_argument& advice) {
      complain(entry.line, text("{}={} is not used: {}", setting->key, entry.value.substr(0, longest_quote),
                                advice.what()));
    }
  }

  void read_file() {
    if (rest_.size() > largest_settings_file) return complain(1, "the file is over 1 MB and is not used");
    if (rest_.find('\0') != npos)
      return complain(1, "the file is not plain text and is not used; save it as UTF-8");
    if (rest_.starts_with("\xef\xbb\xbf")) rest_.remove_prefix(3);
    [[maybe_unused]] static const bool widened = &ini_max_line != nullptr && (ini_max_line = 16 * 1024) != 0;
    ini_parse_stream([](char* buffer, int size,
                        void* self) { return static_cast<Parser*>(self)->next_line(buffer, size); },
                     this,
                     [](void* self, const char* section, const char* key, const char* value) {
                       static_cast<Parser*>(self)->take(section, key, value);
                       return 1;
                     },
                     this);
  }

  // Feeds inih. It would take an indented line for more of the previous value, and it reports only the first
  // line that it cannot read.
  char* next_line(char* buffer, std::size_t size) {
    if (rest_.empty()) return nullptr;
    const std::size_t end = std::min(rest_.find_first_of("\r\n"), rest_.size());
    line_ = trim(rest_.substr(0, end));
    rest_.remove_prefix(std::min(rest_.size(), end + (rest_.substr(end).starts_with("\r\n") ? 2 : 1)));
    ++line_number_;
    if (line_.starts_with('#') || line_.starts_with(';')) {
      line_ = {};
    } else if (line_.size() + 3 > size) {
      complain(line_number_, text("the line is over {} characters and is not used", size - 3));
      line_ = {};
    } else if (line_.starts_with('[') && line_.find(']') == npos) {
      complain(line_number_, "the section is not used: end its name with ]");
      line_ = "[\1]";  // keeps its keys away from the section before it
    } else if (!line_.empty() && line_[0] != '[' &&
               line_.substr(0, line_.find(" ;")).find_first_of("=:") == npos) {
      complain_of_key(line_number_, line_);
    }
    buffer[line_.copy(buffer, size)] = '\0';
    return buffer;
  }

  void take(std::string_view section, std::string_view key, std::string_view value) {
    const std::string_view written = trim(line_.substr(line_.find_first_of("=:") + 1));
    const std::size_t quoted = quoted_length(written);
    if (quoted > 0 && !trim(written.substr(quoted)).starts_with(',')) {
      value = written.substr(1, quoted - 2);
    } else {
      value = written.starts_with('#') ? ""
                                       : trim(value.substr(0, std::min(value.find(" #"), value.find("\t#"))));
    }
    const Entry entry{std::string(key), std::string(value), line_number_};
    const std::string name = lower_case(trim(section));
    if (name.empty() || name == "general" || name == "global" || name == "default") {
      general_.push_back(entry);
    } else if (names_game(section, input_.game.substr(
                                       0, section.size() == longest_section ? longest_section : npos))) {
      for_game_.push_back(entry);
    }
  }

  // A comma ends a value when key= follows it, so lists and most paths need no quotes.
  std::size_t override_length(std::string_view key, std::string_view rest) {
    const Setting* setting = find_setting(key);
    const Field field = setting != nullptr ? setting->field(result_.settings) : Field{};
    const bool any_text = std::holds_alternative<List*>(field) || std::holds_alternative<Path>(field);
    std::size_t end = rest.find(',');
    while (end != npos) {
      const std::size_t next_end = rest.find(',', end + 1);
      const std::string_view next = trim(rest.substr(end + 1, next_end - end - 1));
      const bool decimals = !next.empty() && next[0] >= '0' && next[0] <= '9';
      if (next.empty() || next.find('=') != npos || !(any_text || decimals)) break;
      end = next_end;
    }
    return std::min(end, rest.size());
  }

  void read_overrides() {
    std::string_view rest = input_.overrides;
    while (!(rest = trim(rest)).empty()) {
      const std::size_t end = std::min(rest.find_first_of("=,"), rest.size());
      const std::string_view key = trim(rest.substr(0, end));
      const bool has_value = rest.substr(end).starts_with('=');
      rest = trim(rest.substr(std::min(end + 1, rest.size())));
      if (!has_value) {
        if (!key.empty()) complain_of_key(0, key);
        continue;
      }
      const std::size_t quoted = quoted_length(rest);
      const std::size_t length = quoted > 0 ? quoted : override_length(key, rest);
      apply({std::string(key),
             std::string(quoted > 0 ? rest.substr(1, quoted - 2) : trim(rest.substr(0, length)))});
      rest.remove_prefix(length);
    }
  }

  void check_hotkeys() {
    std::vector<std::pair<Hotkey, std::string_view>> bound;
    for (const Setting& setting : setting_table()) {
      const Field field = setting.field(result_.settings);
      const auto* hotkey = std::get_if<Hotkey*>(&field);
      if (hotkey == nullptr || (*hotkey)->keysym == 0) continue;
      for (const auto& [other, key] : bound) {
        if (other != **hotkey) continue;
        result_.mistakes.push_back(
            text("{} and {} are both {}; change one", key, setting.key, to_text(other)));
      }
      bound.emplace_back(**hotkey, setting.key);
    }
  }

  const SettingsInput& input_;
  std::string_view rest_, line_;  // of the file
  int line_number_ = 0;
  std::vector<Entry> general_, for_game_;
  ParsedSettings result_;
};

}  // namespace

ParsedSettings parse_settings(const SettingsInput& input) {
  const std::string file = with_plain_spaces(input.file), overrides = with_plain_spaces(input.overrides);
  const SettingsInput plain{input.game, input.file_name, file, overrides};
  return Parser(plain).parse();
}

}  // namespace ringside
