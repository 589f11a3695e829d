// `winnow-compiler`, which `winnow` starts with its own arguments when there is compiling to do.
#include "compiler/driver/Commands.h"
#include "compiler/driver/Failure.h"

#include <llvm/Support/InitLLVM.h>
#include <llvm/Support/PrettyStackTrace.h>
#include <llvm/Support/thread.h>

using namespace winnow::driver;

int main(int argc, char **argv) {
  const llvm::InitLLVM crashReports(argc, argv);
  llvm::setBugReportMsg(bugReportRequest);

  // The compiler recurses through every call that it inlines, and Halide through every expression.
  constexpr std::optional<unsigned> stackBytes = 512U * 1024 * 1024;
  int status = 0;
  llvm::thread(stackBytes, [&] {
    status = exitStatusOf([&] {
      if (const std::optional<Request> request = parseCommandLine({argv + 1, argv + argc}))
        perform(*request, Installation::ofCompiler());
    });
  }).join();
  return status;
}
