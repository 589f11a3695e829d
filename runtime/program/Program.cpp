#include "runtime/program/Program.h"

#include "runtime/core/Context.h"
#include "runtime/files/OutputFile.h"
#include "runtime/modules/Cluster.h"
#include "winnow/winnow.hpp"

#include <csignal>
#include <cstdlib>
#include <cstring>
#include <filesystem>

namespace winnow::runtime {
namespace {

void run(Program &program, WinnowStatus (*body)(WinnowContext *)) {
  const winnow::Context context;
  context.get()->program = &program;
  context.check(body(context.get()));
  const auto save = [&](const char *name, std::string_view text) {
    OutputFile file(std::filesystem::path(std::get<std::string>(program.options["out"])) / name);
    file.append(text);
    file.commit();
  };
  if (!program.metrics.empty() || !program.page.empty()) {
    save("metrics.json", program.metrics.text());
    save("report.html", program.page.text(program.options, program.metrics));
  }
}

} // namespace

int runProgram(const char *manifest, WinnowStatus (*body)(WinnowContext *), int argc,
               const char *const *argv) {
  std::signal(SIGXFSZ, SIG_IGN); // A limit on file size is then an error like a full disk.
  Program program;
  try {
    if (const std::optional<int> status = program.options.parse(manifest, argc, argv))
      return *status;
    cluster().join(std::span(argv, argc).subspan(1));
    program.checkpoints.configure(manifest, program.options);
    run(program, body);
    cluster().leave();
    return EXIT_SUCCESS;
  } catch (const std::exception &error) {
    program.progress.erase();
    // Generated code starts its messages with their place in the spec.
    const bool isLocated = std::strstr(error.what(), ": error: ") != nullptr;
    std::fprintf(stderr, "%s%s\n",
                 isLocated ? "" : "error: ", program.texts.expandQuotes(error.what()).c_str());
    return EXIT_FAILURE;
  }
}

} // namespace winnow::runtime
