#include "compiler/driver/CacheEntry.h"

#include "compiler/driver/Cache.h"
#include "compiler/driver/Failure.h"
#include "runtime/core/Isa.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <format>
#include <iostream>

namespace winnow::driver {
namespace {

namespace fs = std::filesystem;

std::string keyOf(const Request &request, const Sources &sources,
                  const Installation &installation) {
  std::string inputs =
      std::format("{} {} {}\n", static_cast<int>(request.command), static_cast<int>(request.target),
                  static_cast<int>(runtime::hostIsa()));
  // Paths count because a program's messages quote them.
  const auto addSource = [&](const SourceFile &file) {
    inputs += cache::digest(file.path.native()) + cache::digest(file.text);
  };
  for (const auto &module : sources.files)
    addSource(*module->source);
  for (const SourceFile &file : readLibrary(installation.standardLibrary()))
    addSource(file);
  // A program loads modules from there, even after the installation has moved.
  inputs += cache::digest(installation.modules().native());
  return cache::digest(inputs + cache::stampOf(installation.compiler()) +
                       cache::stampOf(installation.coreRuntime()) +
                       cache::stampOf(installation.programRuntime()));
}

} // namespace

CacheEntry::CacheEntry(const Request &request, const Sources &sources,
                       const Installation &installation)
    : entry(cache::folder() / keyOf(request, sources, installation)
                                  .append(request.runsProgram() ? ".program" : ".library")),
      arguments(request.programArguments) {
  const char *command = request.command == Command::Run ? "run" : "check --gradients";
  arguments.insert(arguments.begin(), std::format("winnow {} {}", command, request.spec.string()));
}

bool CacheEntry::isIntact() const { return cache::read(entry).has_value(); }

void CacheEntry::publish(std::string bytes) const try {
  cache::evict(entry.parent_path());
  cache::write(entry, std::move(bytes));
} catch (const FileError &error) {
  throw FileError(std::format("{}; set WINNOW_CACHE to a folder that you can write", error.what()));
}

void CacheEntry::announce() const {
  cache::markAsUsed(entry);
  if (!(std::cout << fs::absolute(entry).native() << '\n' << std::flush))
    throw FileError("cannot write to standard output");
}

std::error_code CacheEntry::execute() const {
  cache::markAsUsed(entry);
  std::vector<std::string> strings = arguments;
  std::vector<char *> argv(strings.size() + 1);
  std::ranges::transform(strings, argv.begin(), [](std::string &text) { return text.data(); });
  ::setenv("WINNOW_PROGRAM_NAME", argv[0], 1);
  ::execv(entry.c_str(), argv.data());
  return {errno, std::generic_category()};
}

} // namespace winnow::driver
