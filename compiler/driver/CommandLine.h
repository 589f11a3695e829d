// What the user asked of `winnow`.
#ifndef WINNOW_COMPILER_DRIVER_COMMANDLINE_H
#define WINNOW_COMPILER_DRIVER_COMMANDLINE_H

#include "compiler/Interface.h"

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace winnow::driver {

enum class Command : std::uint8_t { Run, Build, Lib, CachedLib, Check, CheckGradients, Emit };

/// Options that were not given are empty.
struct Request {
  Command command = Command::Run;
  Target target = Target::Cpu;
  std::filesystem::path spec;
  std::filesystem::path output;
  std::filesystem::path depfile;
  std::string libraryName;
  std::string stage;
  bool emitsLibrary = false;
  bool isShared = false;
  std::vector<std::string> programArguments;

  [[nodiscard]] bool runsProgram() const {
    return command == Command::Run || command == Command::CheckGradients;
  }
  [[nodiscard]] bool usesCache() const { return runsProgram() || command == Command::CachedLib; }
};

/// `arguments` leaves out the program's name. Gives nothing once it has answered `--help` or
/// `--version`. Throws a UsageError.
std::optional<Request> parseCommandLine(std::vector<std::string> arguments);

} // namespace winnow::driver

#endif
