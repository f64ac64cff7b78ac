#pragma once

// Before 1.7, tracefs.h passes an int to this function's enum, which C++ refuses. Ringside never calls it.
#define tracefs_hist_command(...) tracefs_hist_command_unused()
extern "C" {
#include <event-parse.h>
#include <kbuffer.h>
#include <trace-cmd.h>
#include <tracefs.h>
}
#undef tracefs_hist_command
