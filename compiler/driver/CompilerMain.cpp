// `winnow-compiler`, which `winnow` starts with its own arguments when there is compiling to do.
#include "compiler/Stacks.h"
#include "compiler/driver/Commands.h"
#include "compiler/driver/Failure.h"

#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/InitLLVM.h>
#include <llvm/Support/PrettyStackTrace.h>
#include <llvm/Support/thread.h>

#include <cstdio>
#include <cstdlib>

using namespace winnow::driver;

int main(int argc, char **argv) {
  const llvm::InitLLVM crashReports(argc, argv);
  llvm::setBugReportMsg(bugReportRequest);
  llvm::install_bad_alloc_error_handler([](void *, const char *, bool) {
    std::fputs("error: the compiler ran out of memory\n", stderr);
    std::_Exit(1);
  });
  // With less, threads and Halide's stacks cannot be mapped, which they take for a bug.
  if (winnow::addressSpace() < rlim_t{1} << 30) {
    std::fputs("error: compiling needs 1 GiB of memory, and `ulimit -v` allows less\n", stderr);
    return 1;
  }

  int status = 0;
  llvm::thread(winnow::stackBytes(1), [&] {
    status = exitStatusOf([&] {
      if (const std::optional<Request> request = parseCommandLine({argv + 1, argv + argc}))
        perform(*request, Installation::ofCompiler());
    });
  }).join();
  return status;
}
