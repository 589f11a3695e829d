// One run of an executable, from its command line to its exit status.
#ifndef WINNOW_RUNTIME_PROGRAM_PROGRAM_H
#define WINNOW_RUNTIME_PROGRAM_PROGRAM_H

#include "runtime/files/OutputTable.h"
#include "runtime/program/Checkpoints.h"
#include "runtime/program/Metrics.h"
#include "runtime/program/Options.h"
#include "runtime/program/Page.h"
#include "runtime/program/Progress.h"
#include "runtime/support/TextStore.h"

#include <cstdio>
#include <memory>
#include <string>

namespace winnow::runtime {

struct Streams;

/// What the functions of the ABI share.
struct Program {
  Options options;
  TextStore texts;
  OutputTable table;
  Metrics metrics;
  Page page;
  Checkpoints checkpoints;
  Progress progress{stderr};
  std::shared_ptr<Streams> streams; ///< Made when it is first needed.
  std::string line;                 ///< Being printed: each piece so far, after a space.
};

/// Parses the command line, runs `body`, and writes the metrics and the report, or explains the
/// failure.
int runProgram(const char *manifest, WinnowStatus (*body)(WinnowContext *), int argc,
               const char *const *argv);

} // namespace winnow::runtime

#endif
