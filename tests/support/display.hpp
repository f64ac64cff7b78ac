#pragma once

#include <string>

#include "tests/support/process.hpp"

namespace ringside::test {

// An X server of the test's own.
class Display {
 public:
  explicit Display(int width = 1280, int height = 720);
  ~Display();

  const std::string& name() const { return name_; }  // for DISPLAY
  const Process& server() const { return server_; }

 private:
  Process server_;
  std::string name_;
};

}  // namespace ringside::test
