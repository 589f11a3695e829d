// One run of an executable, from its command line to its exit status.
#ifndef WINNOW_RUNTIME_PROGRAM_PROGRAM_H
#define WINNOW_RUNTIME_PROGRAM_PROGRAM_H

#include "runtime/program/Metrics.h"
#include "runtime/program/Options.h"
#include "runtime/program/Progress.h"
#include "runtime/program/Table.h"

#include <cstdio>
#include <set>
#include <string>

namespace winnow::runtime {

/// What the functions of the ABI share.
struct Program {
  Options options;
  Table table;
  Metrics metrics;
  Progress progress{stderr};
  std::string line;            ///< Being printed: each piece so far, after a space.
  std::set<std::string> paths; ///< Generated code holds on to these.
};

/// Parses the command line, runs `body`, and writes the metrics or explains the failure.
int runProgram(const char *manifest, WinnowStatus (*body)(WinnowContext *), int argc,
               const char *const *argv);

} // namespace winnow::runtime

#endif
