#include "tools/top/terminal.hpp"

#include <langinfo.h>
#include <sys/ioctl.h>

#include <clocale>
#include <cwchar>
#include <stdexcept>

#define NCURSES_NOMACROS 1
#define NCURSES_WIDECHAR 1
#include <ncurses.h>

namespace ringside::tools {
namespace {

attr_t attributes_of(Ink ink) {
  switch (ink) {
    case Ink::plain:
      return A_NORMAL;
    case Ink::faint:
      return A_DIM;
    case Ink::strong:
      return A_BOLD;
    case Ink::heading:
      return A_REVERSE;
    default:
      return static_cast<attr_t>(COLOR_PAIR(static_cast<int>(ink)));
  }
}

// The nearest to the HUD's colours.
void define_colours() {
  if (!has_colors() || start_color() == ERR || use_default_colors() == ERR) return;
  const auto define = [](Ink ink, short of_256, short of_8) {
    init_pair(static_cast<short>(ink), COLORS >= 256 ? of_256 : of_8, -1);
  };
  define(Ink::bar, 74, COLOR_CYAN);
  define(Ink::running, 74, COLOR_CYAN);
  define(Ink::queued, 175, COLOR_MAGENTA);
  define(Ink::runnable, 214, COLOR_YELLOW);
  define(Ink::warning, 209, COLOR_RED);
}

// Returns the column after it. Whatever the terminal has no character for becomes '?'.
int draw_text(std::string_view words, int column, bool unicode) {
  std::mbstate_t state{};
  while (!words.empty()) {
    std::size_t size = 1;
    while (size < words.size() && (words[size] & 0xc0) == 0x80) ++size;
    wchar_t letter = size == 1 ? words[0] : words.starts_with("°") ? L' ' : L'?';
    if (unicode && std::mbrtowc(&letter, words.data(), size, &state) != size) state = {};
    if (wcwidth(letter) < 1) letter = L'?';
    if ((column += wcwidth(letter)) > COLS) break;
    addnwstr(&letter, 1);
    words.remove_prefix(size);
  }
  return column;
}

}  // namespace

Terminal::Terminal() {
  std::setlocale(LC_CTYPE, "");
  unicode_ = std::string_view(nl_langinfo(CODESET)) == "UTF-8";
  screen_ = newterm(nullptr, stdout, stdin);
  if (screen_ == nullptr)
    throw std::runtime_error("this terminal is not known. Set TERM, or add -l for plain text.");
  cbreak();
  noecho();
  nodelay(stdscr, true);
  curs_set(0);
  define_colours();
}

Terminal::~Terminal() {
  endwin();
  delscreen(screen_);
}

int Terminal::width() const { return COLS; }

void Terminal::fit_to_window() {
  winsize size{};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row > 0 && size.ws_col > 0)
    resizeterm(size.ws_row, size.ws_col);
  clearok(curscr, true);
}

void Terminal::draw(const std::vector<ScreenLine>& lines) {
  erase();
  for (int row = 0; row < LINES && row < static_cast<int>(lines.size()); ++row) {
    move(row, 0);
    int column = 0;
    for (const Span& span : lines[row]) {
      attrset(static_cast<int>(attributes_of(span.ink)));
      column = draw_text(span.text, column, unicode_);
    }
  }
  refresh();
}

std::optional<int> Terminal::next_key() {
  const int key = getch();
  return key != ERR ? std::optional(key) : std::nullopt;
}

}  // namespace ringside::tools
