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

} // namespace

std::string linkExecutable(std::span<const std::string> objects, const Installation &installation) {
  // lld reads and writes only files.
  llvm::SmallString<128> created;
  if (const std::error_code error = llvm::sys::fs::createUniqueDirectory("winnow", created))
    throw FileError(std::format("cannot make a temporary folder: {}", error.message()));
  const auto cleanUp =
      llvm::make_scope_exit([&] { std::ignore = llvm::sys::fs::remove_directories(created); });
  const std::filesystem::path folder = created.c_str();
  const std::filesystem::path output = folder / "program";

  std::vector<std::string> arguments{"ld.lld",
                                     "--pie",
                                     "--dynamic-linker=/lib64/ld-linux-x86-64.so.2",
                                     "--eh-frame-hdr",
                                     "--gc-sections",
                                     "--strip-debug",
                                     "--output=" + output.string()};
  for (std::size_t i = 0; i < objects.size(); ++i)
    writeFile(arguments.emplace_back(folder / std::format("{}.o", i)), objects[i]);
  arguments.insert(arguments.end(), {installation.programRuntime(), installation.coreRuntime(),
                                     installation.linkerScript()});

  runLinker(arguments);
  // Only the link shows whether the runtime's loader of modules is needed, and so their folder.
  if (std::string bytes = readFile(output); bytes.find(runtime::modulePrefix) == std::string::npos)
    return bytes;
  arguments.push_back("--rpath=" + installation.modules().string());
  runLinker(arguments);
  return readFile(output);
}

} // namespace winnow::driver
