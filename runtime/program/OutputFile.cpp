#include "runtime/program/OutputFile.h"

#include "runtime/program/Failure.h"

#include <cerrno>
#include <cstdio>
#include <system_error>

#include <unistd.h>

namespace winnow::runtime {
namespace {

std::error_code lastError() { return {errno, std::generic_category()}; }

/// Some file systems own up to a full disk only when a file is synchronised or closed.
std::error_code writeToDisk(const std::filesystem::path &path, std::string_view contents) {
  std::FILE *file = std::fopen(path.c_str(), "wb");
  if (!file)
    return lastError();
  std::error_code error;
  if (std::fwrite(contents.data(), 1, contents.size(), file) != contents.size() ||
      std::fflush(file) != 0 || fsync(fileno(file)) != 0)
    error = lastError();
  if (std::fclose(file) != 0 && !error)
    error = lastError();
  return error;
}

} // namespace

void writeFile(const std::filesystem::path &path, std::string_view contents) {
  const std::filesystem::path draft = path.parent_path() / std::format(".winnow-{}", getpid());
  std::error_code error;
  if (path.has_parent_path())
    std::filesystem::create_directories(path.parent_path(), error);
  if (!error)
    error = writeToDisk(draft, contents);
  if (!error)
    std::filesystem::rename(draft, path, error);
  if (error) {
    std::remove(draft.c_str());
    fail("cannot write {}: {}", path.string(), error.message());
  }
}

} // namespace winnow::runtime
