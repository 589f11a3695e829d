// `winnow`. Loading MLIR, LLVM and Halide takes longer than many programs run, so this links none
// of them. It answers what it can from the cache, and hands the rest to `winnow-compiler`.
#include "compiler/driver/CacheEntry.h"
#include "compiler/driver/Failure.h"

#include <unistd.h>

#include <format>

using namespace winnow::driver;

int main(int argc, char **argv) {
  return exitStatusOf([&] {
    const std::optional<Request> request = parseCommandLine({argv + 1, argv + argc});
    if (!request)
      return;
    const Installation installation = Installation::ofLauncher();

    // A spec that comes through a pipe can be read only once.
    if (request->usesCache() && std::filesystem::is_regular_file(request->spec)) {
      if (const CacheEntry entry(*request, winnow::loadSpec(request->spec), installation);
          entry.isIntact()) {
        if (!request->runsProgram())
          return entry.announce();
        std::ignore = entry.execute(); // An entry that will not start is built again.
      }
    }

    const std::string compiler = installation.compiler();
    ::execv(compiler.c_str(), argv);
    throw FileError(
        std::format("cannot run `{}`: {}", compiler, std::generic_category().message(errno)));
  });
}
