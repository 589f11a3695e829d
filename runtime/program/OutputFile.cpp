#include "runtime/program/OutputFile.h"

#include "runtime/program/Failure.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <utility>

namespace winnow::runtime {
namespace {

constexpr std::size_t largeBytes = 1 << 16;

} // namespace

OutputFile::OutputFile(std::filesystem::path target)
    : path(std::move(target)), draft(path.parent_path() / std::format(".winnow-{}", getpid())) {
  std::error_code error;
  if (path.has_parent_path())
    std::filesystem::create_directories(path.parent_path(), error);
  if (error)
    refuse(error.value());
  descriptor = open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (descriptor < 0)
    refuse(errno);
}

OutputFile::~OutputFile() {
  if (descriptor >= 0)
    close(descriptor);
  std::remove(draft.c_str());
}

void OutputFile::refuse(int error) const {
  fail("cannot write {}: {}", path.string(), std::strerror(error));
}

void OutputFile::append(std::string_view bytes) {
  for (std::string_view rest = bytes; !rest.empty();) {
    const ssize_t count = write(descriptor, rest.data(), rest.size());
    if (count < 0)
      refuse(errno);
    rest.remove_prefix(count);
  }
  // The disk can then work while the next part is made, and `commit` has less to wait for.
  if (bytes.size() >= largeBytes)
    sync_file_range(descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
}

void OutputFile::commit() {
  // Some file systems own up to a full disk only when a file is synchronised or closed.
  if (fsync(descriptor) != 0 || close(std::exchange(descriptor, -1)) != 0 ||
      std::rename(draft.c_str(), path.c_str()) != 0)
    refuse(errno);
}

} // namespace winnow::runtime
