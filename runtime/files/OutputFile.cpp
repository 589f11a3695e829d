#include "runtime/files/OutputFile.h"

#include "runtime/modules/Cluster.h"
#include "runtime/support/Failure.h"
#include "runtime/support/Formatted.h"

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

bool writeAll(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor, bytes.data(), bytes.size());
    if (count < 0)
      return false;
    bytes.remove_prefix(count);
  }
  return true;
}

OutputFile::OutputFile(std::filesystem::path target)
    : path(std::move(target)), draft(path.parent_path() / formatted(".winnow-{}", getpid())) {
  if (!cluster().isFirst())
    return;
  std::error_code error;
  if (path.has_parent_path())
    std::filesystem::create_directories(path.parent_path(), error);
  if (error)
    refuse(error.value());
  // A file with no name goes with a process that is killed. NFS has no such files.
  descriptor = open((path.parent_path() / ".").c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666);
  isNameless = descriptor >= 0;
  if (!isNameless)
    descriptor = open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (descriptor < 0)
    refuse(errno);
}

OutputFile::~OutputFile() {
  if (descriptor < 0)
    return;
  close(descriptor);
  std::remove(draft.c_str());
}

void OutputFile::refuse(int error) const {
  fail("cannot write {}: {}", path.string(), std::strerror(error));
}

void OutputFile::append(std::string_view bytes) {
  if (descriptor < 0)
    return;
  if (!writeAll(descriptor, bytes))
    refuse(errno);
  // The disk can then work while the next part is made, and `commit` has less to wait for.
  if (bytes.size() >= largeBytes)
    sync_file_range(descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
}

void OutputFile::commit() {
  if (descriptor < 0)
    return;
  // Some file systems own up to a full disk only when a file is synchronised.
  if (fsync(descriptor) != 0)
    refuse(errno);
  if (isNameless) {
    std::remove(draft.c_str());
    if (linkat(AT_FDCWD, formatted("/proc/self/fd/{}", descriptor).c_str(), AT_FDCWD, draft.c_str(),
               AT_SYMLINK_FOLLOW) != 0)
      refuse(errno);
  }
  if (std::rename(draft.c_str(), path.c_str()) != 0)
    refuse(errno);
}

} // namespace winnow::runtime
