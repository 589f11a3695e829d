// `winnow-compiler`, which `winnow` starts with its own arguments when there is compiling to do.
#include "compiler/Stacks.h"
#include "compiler/driver/Commands.h"
#include "compiler/driver/Failure.h"

#include <llvm/Support/InitLLVM.h>
#include <llvm/Support/PrettyStackTrace.h>
#include <llvm/Support/thread.h>

using namespace winnow::driver;

int main(int argc, char **argv) {
  const llvm::InitLLVM crashReports(argc, argv);
  llvm::setBugReportMsg(bugReportRequest);

  int status = 0;
  llvm::thread(winnow::stackBytes(1), [&] {
    status = exitStatusOf([&] {
      if (const std::optional<Request> request = parseCommandLine({argv + 1, argv + argc}))
        perform(*request, Installation::ofCompiler());
    });
  }).join();
  return status;
}
