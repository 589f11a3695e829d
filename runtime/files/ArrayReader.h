// Loads an NPY or IDX file, converting and checking its numbers on the way.
#ifndef WINNOW_RUNTIME_FILES_ARRAYREADER_H
#define WINNOW_RUNTIME_FILES_ARRAYREADER_H

#include "runtime/files/ArrayHeader.h"

#include <cmath>
#include <limits>

namespace winnow::runtime {

/// Why `value` cannot be a `Target`, or null if it can.
template <typename Target>
const char *objectionTo(auto value) {
  if (!std::isfinite(value))
    return "is not a finite number";
  if (std::is_integral_v<Target> && value != std::trunc(value))
    return "is not a whole number";
  if (value < std::numeric_limits<Target>::lowest() || value > std::numeric_limits<Target>::max())
    return sizeof(Target) == 4 ? "does not fit in 32 bits" : "does not fit in 64 bits";
  return nullptr;
}

/// A quick test, which vectorises, that spares most numbers the search for an objection.
template <typename Target, typename Source>
bool surelyFit(std::span<const Source> values) {
  if constexpr (std::is_integral_v<Source>) {
    std::uint64_t excess = 0;
    if (std::is_integral_v<Target> && std::numeric_limits<Source>::digits > 31)
      for (const Source value : values)
        excess |= static_cast<std::uint64_t>(value) + (std::is_signed_v<Source> ? 1 << 30 : 0);
    return excess >> 31 == 0;
  } else {
    using Real = std::common_type_t<Source, float>;
    const Real limit = std::is_integral_v<Target> ? 1 << 30 : std::numeric_limits<float>::max();
    int misfits = 0;
    for (const Real value : values)
      misfits |= static_cast<int>(!(std::abs(value) <= limit) ||
                                  (std::is_integral_v<Target> && value != std::trunc(value)));
    return misfits == 0;
  }
}

/// Whether a float may be missing, and so NaN.
enum class Gaps : std::uint8_t { Refused, Allowed };

/// There is a row for each entry along the file's first axis, and the other axes are its columns.
class ArrayReader {
public:
  /// `rank` is 1, for one number per row, or 2.
  ArrayReader(InputFile input, int rank, Gaps gaps = Gaps::Refused);
  /// Likewise, once the header has been read.
  ArrayReader(ArrayHeader description, InputFile &&input, int rank, Gaps gaps = Gaps::Refused);

  [[nodiscard]] std::size_t rowCount() const { return wanted.end - wanted.first; }
  [[nodiscard]] std::size_t columnCount() const { return columns; }
  [[nodiscard]] const ArrayHeader &description() const { return header; }
  /// The file, row and column of an element, for a message.
  [[nodiscard]] std::string placeOf(std::size_t row, std::size_t column) const;

  /// `type` is f32, f64, or i32 for whole numbers. Any `shape` must have as many elements.
  void readAll(WinnowContext &context, WinnowType type, Tensor &tensor,
               std::vector<std::size_t> shape = {});

  /// Whether `readRows` takes any rows, on any thread. If not, it takes them all in one call.
  [[nodiscard]] bool isSeekable() const { return file.isSeekable(); }
  /// Fills `elements` with the rows from `first` on.
  template <typename Target>
  void readRows(std::size_t first, std::span<Target> elements);
  /// Refuses a file that does not end with the array.
  void finish();

private:
  /// Elements that follow each other in the file.
  struct Run {
    std::size_t first, count;
  };

  [[nodiscard]] std::size_t rowsInFile() const { return header.shape.front(); }
  [[nodiscard]] std::string shapeText() const;
  [[nodiscard]] std::size_t destinationOf(std::size_t index) const;
  [[nodiscard]] std::string positionOf(std::size_t destination) const;
  template <typename Source, typename Target>
  void readRun(Run run, Target *destination, std::size_t stride);
  std::size_t readBytes(std::size_t offset, std::span<char> bytes);

  InputFile file;
  ArrayHeader header;
  int rank;
  Gaps gaps;
  RowSpan wanted;
  std::size_t columns = 0;
  std::size_t width = 0; ///< The bytes of one number in the file.
};

} // namespace winnow::runtime

#endif
