#include "compiler/driver/Files.h"

#include "compiler/driver/Failure.h"

#include <fcntl.h>
#include <unistd.h>

#include <format>
#include <fstream>
#include <random>
#include <sstream>

namespace winnow::driver {
namespace {

namespace fs = std::filesystem;

std::error_code lastError() { return {errno, std::generic_category()}; }

std::error_code writeInPlace(const fs::path &path, std::string_view bytes, FileKind kind) {
  // A stream cannot choose permissions in a way that respects the umask.
  const int file = ::creat(path.c_str(), kind == FileKind::Executable ? 0777 : 0666);
  if (file < 0)
    return lastError();
  std::error_code error;
  while (!bytes.empty() && !error) {
    if (const ssize_t written = ::write(file, bytes.data(), bytes.size()); written >= 0)
      bytes.remove_prefix(static_cast<std::size_t>(written));
    else
      error = lastError();
  }
  return ::close(file) == 0 ? error : lastError();
}

std::error_code replace(const fs::path &path, std::string_view bytes, FileKind kind) {
  std::error_code error;
  if (path.has_parent_path())
    fs::create_directories(path.parent_path(), error);
  if (error)
    return error;
  const fs::path draft = std::format("{}.{:08x}.tmp", path.string(), std::random_device()());
  error = writeInPlace(draft, bytes, kind);
  if (!error)
    fs::rename(draft, path, error);
  if (error)
    ::unlink(draft.c_str());
  return error;
}

} // namespace

std::string readFile(const fs::path &path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file)
    throw FileError(std::format("cannot read `{}`: {}", path.string(), lastError().message()));
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return std::move(bytes).str();
}

void writeFile(const fs::path &path, std::string_view bytes, FileKind kind) {
  // A device, a pipe or a link such as /dev/stdout is written through, not replaced.
  std::error_code error;
  const fs::file_status status = fs::symlink_status(path, error);
  error = fs::is_other(status) || fs::is_symlink(status) ? writeInPlace(path, bytes, kind)
                                                         : replace(path, bytes, kind);
  if (error)
    throw FileError(std::format("cannot write `{}`: {}", path.string(), error.message()));
}

} // namespace winnow::driver
