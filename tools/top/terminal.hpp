#pragma once

#include "tools/top/layout.hpp"

struct screen;

namespace ringside::tools {

// The whole terminal, given back as it was when this is destroyed.
class Terminal {
 public:
  Terminal();
  ~Terminal();
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;

  int width() const;
  bool is_unicode() const { return unicode_; }

  void fit_to_window();
  void draw(const std::vector<ScreenLine>& lines);
  std::optional<int> next_key();  // does not wait

 private:
  screen* screen_ = nullptr;
  bool unicode_ = false;
};

}  // namespace ringside::tools
