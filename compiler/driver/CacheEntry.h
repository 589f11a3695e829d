// The executables of `winnow run` and the libraries of `winnow lib --cached`, kept for next time.
#ifndef WINNOW_COMPILER_DRIVER_CACHEENTRY_H
#define WINNOW_COMPILER_DRIVER_CACHEENTRY_H

#include "compiler/driver/CommandLine.h"
#include "compiler/driver/Installation.h"
#include "compiler/syntax/Parse.h"

namespace winnow::driver {

/// One entry of the cache, named after everything that decides its contents.
class CacheEntry {
public:
  /// Uses only the `files` of `sources`, so the library need not have been parsed.
  CacheEntry(const Request &request, const Sources &sources, const Installation &installation);

  [[nodiscard]] bool isIntact() const;

  /// Also removes the least recently used entries, once the cache is full.
  void publish(std::string bytes) const;

  /// Replaces this process with the program. Returns only to say why it could not.
  [[nodiscard]] std::error_code execute() const;

  /// Prints the library's path, for the caller to load.
  void announce() const;

  [[nodiscard]] const std::filesystem::path &path() const { return entry; }

private:
  std::filesystem::path entry;
  std::vector<std::string> arguments; ///< The first is the program's name.
};

} // namespace winnow::driver

#endif
