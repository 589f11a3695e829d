// A file, or some of its rows, which are named as in `votes.npy[1000:2000]`.
#ifndef WINNOW_RUNTIME_SUPPORT_FILEPART_H
#define WINNOW_RUNTIME_SUPPORT_FILEPART_H

#include <cstddef>
#include <limits>
#include <optional>
#include <string>

namespace winnow::runtime {

struct RowSpan {
  static constexpr std::size_t toTheEnd = std::numeric_limits<std::size_t>::max();

  std::size_t first = 0;
  std::size_t end = toTheEnd;
};

struct FilePart {
  static FilePart named(const std::string &name);
  [[nodiscard]] std::string name() const;

  std::string path;
  std::optional<RowSpan> rows;
};

} // namespace winnow::runtime

#endif
