#include "compiler/driver/Cache.h"

#include "compiler/driver/Failure.h"
#include "compiler/driver/Files.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <cstdlib>
#include <format>
#include <vector>

namespace winnow::driver::cache {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t capacity = std::uintmax_t{256} * 1024 * 1024;
constexpr std::size_t digestSize = 32;

/// Also true of an entry's unfinished draft. The folder may hold files that are not ours.
bool isEntry(const fs::path &path) {
  const std::string name = path.filename();
  return name.find_first_not_of("0123456789abcdef") == digestSize &&
         std::ranges::any_of(
             std::array{".program", ".library", ".kernel"},
             [&](const char *ending) { return name.substr(digestSize).starts_with(ending); });
}

} // namespace

fs::path folder() {
  for (const auto &[variable, below] :
       {std::pair{"WINNOW_CACHE", ""}, {"XDG_CACHE_HOME", "winnow"}, {"HOME", ".cache/winnow"}})
    if (const char *value = std::getenv(variable); value && *value != '\0')
      return fs::path(value) / below;
  throw FileError("there is no home folder to keep compiled programs in; set WINNOW_CACHE");
}

std::string digest(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return std::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string stampOf(const fs::path &tool) {
  std::error_code ignored; // A missing one is reported when it is needed.
  return std::format("\n{} {}", fs::file_size(tool, ignored),
                     fs::last_write_time(tool, ignored).time_since_epoch().count());
}

std::optional<std::string> read(const fs::path &file) try {
  const std::string bytes = readFile(file);
  std::string contents = bytes.substr(0, bytes.size() - digestSize);
  if (bytes.size() <= digestSize || !bytes.ends_with(digest(contents)))
    return std::nullopt;
  return contents;
} catch (const FileError &) {
  return std::nullopt;
}

void write(const fs::path &file, std::string bytes) {
  bytes += digest(bytes);
  writeFile(file, bytes, FileKind::Executable);
}

void markAsUsed(const fs::path &file) {
  std::error_code ignored; // A cache that is read-only still serves.
  fs::last_write_time(file, fs::file_time_type::clock::now(), ignored);
}

void evict(const fs::path &folder) {
  // Errors are ignored, since another process may be removing the same entries.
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

} // namespace winnow::driver::cache
