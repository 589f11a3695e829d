#include "runtime/files/InputFile.h"

#include "runtime/files/InputLog.h"
#include "runtime/files/Npz.h"
#include "runtime/support/Failure.h"
#include "runtime/support/Room.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <cstring>

namespace winnow::runtime {
namespace {

constexpr unsigned bufferBytes = 1U << 17;

int openPart(const FilePart &part) {
  const std::optional<NpzArray> array = NpzArray::at(part.path);
  logInput(array ? array->archive : part.path, part.rows ? Identity::Stamp : Identity::Contents);
  return array ? array->extract() : open(part.path.c_str(), O_RDONLY | O_CLOEXEC);
}

} // namespace

InputFile::InputFile(const std::string &name)
    : part(FilePart::named(name)), descriptor(openPart(part)),
      file(gzdopen(descriptor, "rb"), gzclose) {
  struct stat status{};
  if (!file || fstat(descriptor, &status) != 0)
    refuse();
  gzbuffer(file.get(), bufferBytes);
  // An array of an archive is extracted whole, so it must not be read a few rows at a time.
  if (S_ISREG(status.st_mode) && status.st_size > 0 && gzdirect(file.get()) != 0 &&
      !NpzArray::at(path()))
    size = status.st_size;
}

void InputFile::refuse() const { fail("cannot read {}: {}", path(), std::strerror(errno)); }

void InputFile::requireWhole() const {
  if (rows())
    fail("{}: only Parquet, and NPY that is not gzipped, can be read a few rows at a time", path());
}

std::size_t InputFile::read(std::span<char> buffer) {
  const std::size_t count = gzfread(buffer.data(), 1, buffer.size(), file.get());
  int error = Z_OK;
  gzerror(file.get(), &error);
  cutShort |= error == Z_BUF_ERROR; // The next read would forget it.
  if (error == Z_ERRNO)
    refuse();
  if (error == Z_MEM_ERROR)
    throw std::bad_alloc();
  if (error == Z_DATA_ERROR)
    fail("{}: the compressed data is damaged", path());
  position += count;
  return count;
}

std::string InputFile::readHeader(std::size_t count) {
  std::string bytes(count, '\0');
  if (read(bytes) < count)
    fail("{}: the file is truncated: it ends inside its header", path());
  return bytes;
}

bool InputFile::continuesWith(char byte) {
  char next = 0;
  if (read({&next, 1}) == 0)
    return false;
  gzungetc(static_cast<unsigned char>(next), file.get());
  --position;
  return next == byte;
}

std::string_view InputFile::contents() {
  if (size) {
    const int flags = MAP_PRIVATE | (rows() ? 0 : MAP_POPULATE);
    void *start = mmap(nullptr, *size, PROT_READ, flags, descriptor, 0);
    if (start == MAP_FAILED)
      refuse();
    held.reset(start, [length = *size](void *mapped) { munmap(mapped, length); });
    return {static_cast<const char *>(start), *size};
  }
  const auto bytes = std::make_shared<std::string>();
  held = bytes;
  std::string buffer(bufferBytes, '\0');
  const std::size_t room = roomForFile();
  while (const std::size_t count = read(buffer)) {
    if (bytes->size() + count > room)
      fail("cannot read {}: {}", path(), lackOfRoom());
    bytes->append(buffer, 0, count);
  }
  if (cutShort)
    fail("{}: the file is truncated: it ends before its checksum", path());
  return *bytes;
}

std::size_t InputFile::readAhead(std::size_t distance, std::span<char> buffer) const {
  const ssize_t count =
      pread(descriptor, buffer.data(), buffer.size(), static_cast<off_t>(position + distance));
  if (count < 0)
    refuse();
  return count;
}

} // namespace winnow::runtime
