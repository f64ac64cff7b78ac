#include "tools/service/service.hpp"

int main(int argc, char** argv) {
  return ringside::tools::run_command_line(ringside::tools::service_program(), argc, argv);
}
