// The interface of the module that wraps libzip.
#ifndef WINNOW_RUNTIME_MODULES_ARCHIVES_H
#define WINNOW_RUNTIME_MODULES_ARCHIVES_H

#include <cstddef>
#include <string_view>

namespace winnow::runtime {

class Archive {
public:
  virtual ~Archive() = default;

  /// Empty unless opening or extracting has failed.
  [[nodiscard]] virtual std::string_view error() const noexcept = 0;
  [[nodiscard]] virtual std::size_t size() const noexcept = 0;
  [[nodiscard]] virtual std::string_view name(std::size_t member) const noexcept = 0;
  /// How many bytes a member has, as the archive says.
  [[nodiscard]] virtual std::size_t byteCount(std::size_t member) const noexcept = 0;
  /// Writes a member's bytes to an open file, and fails if there are more than that.
  virtual void extract(std::size_t member, int descriptor) noexcept = 0;
};

struct ArchiveModule {
  /// The caller owns the result, which is null if memory runs out.
  Archive *(*open)(const char *path) noexcept;
};

extern "C" [[gnu::visibility("default")]] const ArchiveModule winnow_archives;

} // namespace winnow::runtime

#endif
