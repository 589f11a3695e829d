// Reads a file from start to end, inflating it if it is gzipped.
#ifndef WINNOW_RUNTIME_PROGRAM_INPUTFILE_H
#define WINNOW_RUNTIME_PROGRAM_INPUTFILE_H

#include <cstddef>
#include <memory>
#include <span>
#include <string>

struct gzFile_s; // NOLINT(readability-identifier-naming): zlib names it.

namespace winnow::runtime {

class InputFile {
public:
  explicit InputFile(std::string path);

  /// Fills as much of `buffer` as the file has left, and says how much that was.
  std::size_t read(std::span<char> buffer);
  /// The next `count` bytes, which belong to a header and so must be there.
  std::string readHeader(std::size_t count);
  /// Whether a gzipped file ended before its checksum.
  [[nodiscard]] bool wasCutShort() const { return cutShort; }

  [[nodiscard]] const std::string &path() const { return name; }

private:
  std::string name;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s *)> file;
  bool cutShort = false;
};

} // namespace winnow::runtime

#endif
