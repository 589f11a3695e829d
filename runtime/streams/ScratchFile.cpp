#include "runtime/streams/ScratchFile.h"

#include "runtime/files/OutputFile.h"
#include "runtime/support/Failure.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

namespace winnow::runtime {

ScratchFile::ScratchFile() {
  // /tmp is often in memory.
  const char *chosen = std::getenv("TMPDIR");
  folder = chosen ? chosen : "/var/tmp";
  std::string path = folder / "winnow-XXXXXX";
  descriptor = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor < 0)
    refuse();
  unlink(path.c_str());
}

ScratchFile::~ScratchFile() { close(descriptor); }

void ScratchFile::refuse() const {
  fail("cannot use a scratch file in {}: {}; set TMPDIR to another folder", folder.string(),
       std::strerror(errno));
}

void ScratchFile::append(std::span<const std::byte> bytes) {
  if (!writeAll(descriptor, {reinterpret_cast<const char *>(bytes.data()), bytes.size()}))
    refuse();
  length += bytes.size();
}

void ScratchFile::read(std::size_t offset, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = pread(descriptor, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count <= 0)
      refuse();
    offset += count;
    bytes = bytes.subspan(count);
  }
}

} // namespace winnow::runtime
