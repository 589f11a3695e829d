#include "runtime/program/InputFile.h"

#include "runtime/program/Failure.h"

#include <zlib.h>

#include <cerrno>
#include <cstring>

namespace winnow::runtime {
namespace {

constexpr unsigned bufferBytes = 1U << 17;

} // namespace

InputFile::InputFile(std::string path)
    : name(std::move(path)), file(gzopen(name.c_str(), "rb"), gzclose) {
  if (!file)
    fail("cannot read {}: {}", name, std::strerror(errno));
  gzbuffer(file.get(), bufferBytes);
}

std::size_t InputFile::read(std::span<char> buffer) {
  const std::size_t count = gzfread(buffer.data(), 1, buffer.size(), file.get());
  int error = Z_OK;
  gzerror(file.get(), &error);
  cutShort |= error == Z_BUF_ERROR; // The next read would forget it.
  if (error == Z_ERRNO)
    fail("cannot read {}: {}", name, std::strerror(errno));
  if (error == Z_MEM_ERROR)
    throw std::bad_alloc();
  if (error == Z_DATA_ERROR)
    fail("{}: the compressed data is damaged", name);
  return count;
}

std::string InputFile::readHeader(std::size_t count) {
  std::string bytes(count, '\0');
  if (read(bytes) < count)
    fail("{}: the file is truncated: it ends inside its header", name);
  return bytes;
}

} // namespace winnow::runtime
