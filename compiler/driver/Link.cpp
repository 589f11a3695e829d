#include "compiler/driver/Link.h"

#include "compiler/driver/Failure.h"
#include "compiler/driver/Files.h"
#include "runtime/modules/Load.h"

#include <lld/Common/Driver.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Support/FileSystem.h>

#include <format>

LLD_HAS_DRIVER(elf)

namespace winnow::driver {
namespace {

void runLinker(std::span<const std::string> arguments) {
  std::string messages;
  llvm::raw_string_ostream stream(messages);
  const auto argv =
      llvm::map_to_vector(arguments, [](const std::string &argument) { return argument.c_str(); });
  if (lld::lldMain(argv, stream, stream, {{lld::Gnu, &lld::elf::link}}).retCode != 0)
    throw std::runtime_error("linking failed:\n" + messages);
}

/// `inputs` are the options and the files that follow `objects`.
std::string link(std::span<const std::string> objects, std::span<const std::string> inputs) {
  // lld reads and writes only files.
  llvm::SmallString<128> created;
  if (const std::error_code error = llvm::sys::fs::createUniqueDirectory("winnow", created))
    throw FileError(std::format("cannot make a temporary folder: {}", error.message()));
  const auto cleanUp =
      llvm::make_scope_exit([&] { std::ignore = llvm::sys::fs::remove_directories(created); });
  const std::filesystem::path folder = std::filesystem::absolute(created.c_str());
  const std::filesystem::path output = folder / "linked";

  std::vector<std::string> arguments{"ld.lld", "--eh-frame-hdr", "--gc-sections", "--strip-debug",
                                     "--output=" + output.string()};
  for (std::size_t i = 0; i < objects.size(); ++i)
    writeFile(arguments.emplace_back(folder / std::format("{}.o", i)), objects[i]);
  arguments.insert(arguments.end(), inputs.begin(), inputs.end());
  runLinker(arguments);
  return readFile(output);
}

} // namespace

std::string linkExecutable(std::span<const std::string> objects, const Installation &installation) {
  std::vector<std::string> inputs{"--pie",
                                  "--dynamic-linker=/lib64/ld-linux-x86-64.so.2",
                                  installation.programRuntime(),
                                  installation.coreRuntime(),
                                  installation.entryPoint(),
                                  installation.linkerScript()};
  // Only the link shows whether the runtime's loader of modules is needed, and so their folder.
  if (std::string bytes = link(objects, inputs);
      bytes.find(runtime::moduleLoader) == std::string::npos)
    return bytes;
  // The loader would split the path there, and search the working folder.
  if (installation.modules().native().find(':') != std::string::npos)
    throw FileError(std::format("a program cannot load modules from `{}`; move Winnow to a path "
                                "with no colon",
                                installation.modules().string()));
  inputs.push_back("--rpath=" + installation.modules().string());
  return link(objects, inputs);
}

std::string linkSharedLibrary(std::span<const std::string> objects,
                              const Installation &installation) {
  // The caller may want any of the runtime's functions. Like static libraries, those that are
  // linked into one program share a runtime, and so the error of a null context.
  return link(objects, std::vector<std::string>{"--shared", "--no-undefined", "--whole-archive",
                                                installation.coreRuntime(), "--no-whole-archive",
                                                installation.linkerScript()});
}

} // namespace winnow::driver
