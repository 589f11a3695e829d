// Reads a file, inflating it if it is gzipped.
#ifndef WINNOW_RUNTIME_FILES_INPUTFILE_H
#define WINNOW_RUNTIME_FILES_INPUTFILE_H

#include "runtime/support/FilePart.h"

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

struct gzFile_s; // NOLINT(readability-identifier-naming): zlib names it.

namespace winnow::runtime {

class InputFile {
public:
  /// `name` is a path, or the name of a `FilePart` or of an `NpzArray`.
  explicit InputFile(const std::string &name);

  /// Fills as much of `buffer` as the file has left, and says how much that was.
  std::size_t read(std::span<char> buffer);
  /// The next `count` bytes, which belong to a header and so must be there.
  std::string readHeader(std::size_t count);
  /// Whether `byte` comes next.
  bool continuesWith(char byte);
  /// The whole of a file that has not been read from. It lasts as long as this object.
  std::string_view contents();
  /// Whether a gzipped file ended before its checksum.
  [[nodiscard]] bool wasCutShort() const { return cutShort; }

  /// Whether `readAhead` works, which it does not for a pipe, a gzipped file or NPZ.
  [[nodiscard]] bool isSeekable() const { return size.has_value(); }
  /// Like `read`, but `distance` bytes further on, and without moving. Threads may share the file.
  [[nodiscard]] std::size_t readAhead(std::size_t distance, std::span<char> buffer) const;

  [[nodiscard]] const std::string &path() const { return part.path; }
  /// The rows that are wanted, unless all are.
  [[nodiscard]] const std::optional<RowSpan> &rows() const { return part.rows; }
  /// For a reader that cannot find the wanted rows without reading the others.
  void requireWhole() const;

private:
  [[noreturn]] void refuse() const;

  FilePart part;
  int descriptor;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s *)> file;
  std::optional<std::size_t> size; ///< Of a seekable file.
  std::size_t position = 0;
  std::shared_ptr<void> held; ///< What `contents` shows.
  bool cutShort = false;
};

} // namespace winnow::runtime

#endif
