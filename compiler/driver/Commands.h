// What each command does.
#ifndef WINNOW_COMPILER_DRIVER_COMMANDS_H
#define WINNOW_COMPILER_DRIVER_COMMANDS_H

#include "compiler/driver/CommandLine.h"
#include "compiler/driver/Installation.h"

namespace winnow::driver {

/// A request that runs a program does not return: the program replaces this process.
void perform(const Request &request, const Installation &installation);

} // namespace winnow::driver

#endif
