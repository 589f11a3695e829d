#include "compiler/driver/CacheEntry.h"

#include "compiler/driver/Failure.h"
#include "compiler/driver/Files.h"
#include "runtime/core/Isa.h"

#define XXH_INLINE_ALL
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <cstdlib>
#include <format>
#include <iostream>

namespace winnow::driver {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t capacity = std::uintmax_t{256} * 1024 * 1024;
constexpr std::size_t digestSize = 32;
constexpr std::string_view programEnding = ".program";
constexpr std::string_view libraryEnding = ".library";

std::string digest(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return std::format("{:016x}{:016x}", hash.high64, hash.low64);
}

fs::path cacheFolder() {
  for (const auto &[variable, below] :
       {std::pair{"WINNOW_CACHE", ""}, {"XDG_CACHE_HOME", "winnow"}, {"HOME", ".cache/winnow"}})
    if (const char *value = std::getenv(variable); value && *value != '\0')
      return fs::path(value) / below;
  throw FileError("there is no home folder to keep compiled programs in; set WINNOW_CACHE");
}

std::string keyOf(const Request &request, const Sources &sources,
                  const Installation &installation) {
  std::string inputs =
      std::format("{} {} {}\n", static_cast<int>(request.command), static_cast<int>(request.target),
                  static_cast<int>(runtime::hostIsa()));
  // Paths count because a program's messages quote them.
  const auto addSource = [&](const SourceFile &file) {
    inputs += digest(file.path.native()) + digest(file.text);
  };
  for (const auto &module : sources.files)
    addSource(*module->source);
  for (const SourceFile &file : readLibrary(installation.standardLibrary()))
    addSource(file);
  // A program loads modules from there, even after the installation has moved.
  inputs += digest(installation.modules().native());
  // These are too large to read at every start.
  for (const fs::path &tool :
       {installation.compiler(), installation.coreRuntime(), installation.programRuntime()}) {
    std::error_code ignored; // A missing one is reported when it is needed.
    inputs += std::format("\n{} {}", fs::file_size(tool, ignored),
                          fs::last_write_time(tool, ignored).time_since_epoch().count());
  }
  return digest(inputs);
}

/// Also true of an entry's unfinished draft. The folder may hold files that are not ours.
bool isEntry(const fs::path &path) {
  const std::string name = path.filename();
  return name.find_first_not_of("0123456789abcdef") == digestSize &&
         (name.substr(digestSize).starts_with(programEnding) ||
          name.substr(digestSize).starts_with(libraryEnding));
}

/// Errors are ignored, since another process may be removing the same entries.
void evict(const fs::path &folder) {
  struct Entry {
    fs::path path;
    fs::file_time_type used;
    std::uintmax_t size;
  };
  std::vector<Entry> entries;
  std::error_code error;
  for (const fs::directory_entry &file : fs::directory_iterator(folder, error)) {
    Entry entry{file.path(), file.last_write_time(error), file.file_size(error)};
    if (!error && isEntry(entry.path))
      entries.push_back(std::move(entry));
  }
  std::ranges::sort(entries, std::greater(), &Entry::used);
  std::uintmax_t total = 0;
  for (const Entry &entry : entries) {
    total += entry.size;
    if (total > capacity)
      fs::remove(entry.path, error);
  }
}

} // namespace

CacheEntry::CacheEntry(const Request &request, const Sources &sources,
                       const Installation &installation)
    : entry(cacheFolder() / keyOf(request, sources, installation)
                                .append(request.runsProgram() ? programEnding : libraryEnding)),
      arguments(request.programArguments) {
  const char *command = request.command == Command::Run ? "run" : "check --gradients";
  arguments.insert(arguments.begin(), std::format("winnow {} {}", command, request.spec.string()));
}

bool CacheEntry::isIntact() const try {
  const std::string bytes = readFile(entry);
  return bytes.size() > digestSize &&
         bytes.ends_with(digest(std::string_view(bytes).substr(0, bytes.size() - digestSize)));
} catch (const FileError &) {
  return false;
}

void CacheEntry::publish(std::string bytes) const try {
  evict(entry.parent_path());
  bytes += digest(bytes);
  writeFile(entry, bytes, FileKind::Executable);
} catch (const FileError &error) {
  throw FileError(std::format("{}; set WINNOW_CACHE to a folder that you can write", error.what()));
}

void CacheEntry::markAsUsed() const {
  std::error_code ignored; // A cache that is read-only still serves.
  fs::last_write_time(entry, fs::file_time_type::clock::now(), ignored);
}

void CacheEntry::announce() const {
  markAsUsed();
  if (!(std::cout << fs::absolute(entry).native() << '\n' << std::flush))
    throw FileError("cannot write to standard output");
}

std::error_code CacheEntry::execute() const {
  markAsUsed();
  std::vector<std::string> strings = arguments;
  std::vector<char *> argv(strings.size() + 1);
  std::ranges::transform(strings, argv.begin(), [](std::string &text) { return text.data(); });
  ::setenv("WINNOW_PROGRAM_NAME", argv[0], 1);
  ::execv(entry.c_str(), argv.data());
  return {errno, std::generic_category()};
}

} // namespace winnow::driver
