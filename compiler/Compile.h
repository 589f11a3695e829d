// The compiler, from syntax trees to object code.
#ifndef WINNOW_COMPILER_COMPILE_H
#define WINNOW_COMPILER_COMPILE_H

#include "compiler/Interface.h"
#include "compiler/KernelStore.h"
#include "compiler/syntax/Parse.h"
#include "runtime/core/Abi.h"

#include <iosfwd>

namespace winnow {

struct CompileOptions {
  Product product = Product::Program;
  Target target = Target::Cpu;
  std::string libraryName;        ///< Exported functions are called `<libraryName>_<kernel>`.
  std::vector<runtime::Isa> isas; ///< What each kernel is compiled for, on the CPU.
  bool hasManifest = false;       ///< Whether a library describes itself, in `winnow_manifest`.
};

struct Compiled {
  std::vector<std::string> objects; ///< The bytes of position-independent ELF object files.
  std::vector<ExportedKernel> kernels;
};

// These throw a SpecError for the user's mistakes, and another exception for the compiler's own.

/// Checks names, types and shapes, in the program and in the exported kernels.
void check(const Sources &sources);

Compiled compile(const Sources &sources, const CompileOptions &options, const KernelStore &store);

/// The stages that `emit` can print, in order.
std::vector<std::string> stageNames();

/// Prints one stage, or all of them under headings if `stage` is empty.
void emit(const Sources &sources, const CompileOptions &options, const std::string &stage,
          std::ostream &out);

} // namespace winnow

#endif
