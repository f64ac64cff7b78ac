#include "tools/command.hpp"

int main(int argc, char** argv) {
  using namespace ringside::tools;
  return run_command_line(whole_program(), argc, argv);
}
