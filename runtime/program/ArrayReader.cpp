#include "runtime/program/ArrayReader.h"

#include "runtime/core/Message.h"
#include "runtime/program/ArrayHeader.h"
#include "runtime/program/Failure.h"
#include "runtime/program/Format.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <type_traits>

namespace winnow::runtime {
namespace {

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

class ArrayReader {
public:
  explicit ArrayReader(const char *path) : file(path), header(readArrayHeader(file)) {}

  void read(WinnowContext &context, WinnowType type, int rank, Tensor &tensor) {
    const std::array<std::int32_t, 2> extents = checkShape(rank);
    check(context, winnow_resize(&context, &tensor, type, rank, extents.data()));
    if (type == WINNOW_I32)
      fill(std::span(tensor.data<std::int32_t>(), tensor.size()));
    else if (type == WINNOW_F32)
      fill(std::span(tensor.data<float>(), tensor.size()));
    else
      fill(std::span(tensor.data<double>(), tensor.size()));

    if (char extra = 0; file.read({&extra, 1}) != 0)
      fail("{}: the file goes on after the {} array that its header describes", file.path(),
           shapeText());
    if (file.wasCutShort())
      fail("{}: the file is truncated: it ends before its checksum", file.path());
  }

private:
  /// Small enough to stay in the cache between being inflated and being converted.
  static constexpr std::size_t chunkBytes = 1 << 18;

  [[nodiscard]] std::string shapeText() const {
    Message text;
    text.append(std::span(header.shape));
    return text.text();
  }

  /// The numbers of rows and columns.
  std::array<std::int32_t, 2> checkShape(int rank) {
    const std::span<const std::int64_t> shape = header.shape;
    if (shape.empty())
      fail("{}: the file holds a single number, not one row per example", file.path());
    columns = countElements(shape.subspan(1));
    if (std::max({shape[0], columns, countElements(shape)}) > maxElements)
      fail("{}: an array of shape {} is too large: the limit is {} elements", file.path(),
           shapeText(), maxElements);
    if (rank == 1 && columns != 1)
      fail("{}: the file should hold one number per row, but its shape is {}", file.path(),
           shapeText());
    return {static_cast<std::int32_t>(shape[0]), static_cast<std::int32_t>(columns)};
  }

  /// Where the element at `index` in the file belongs in row-major order.
  [[nodiscard]] std::int64_t destinationOf(std::size_t index) const {
    auto rest = static_cast<std::int64_t>(index);
    if (!header.isColumnMajor)
      return rest;
    std::int64_t destination = 0;
    for (const std::int64_t extent : header.shape) {
      destination = destination * extent + rest % extent;
      rest /= extent;
    }
    return destination;
  }

  [[nodiscard]] std::string placeOf(std::size_t index) const {
    const std::int64_t destination = destinationOf(index);
    return columns == 1
               ? std::format("row {}", destination)
               : std::format("row {}, column {}", destination / columns, destination % columns);
  }

  template <typename Target>
  void fill(std::span<Target> elements) {
    using Filler = void (ArrayReader::*)(std::span<Target>);
    const std::map<std::string, Filler> fillers{
        {"b1", &ArrayReader::fillFrom<std::uint8_t>}, {"u1", &ArrayReader::fillFrom<std::uint8_t>},
        {"i1", &ArrayReader::fillFrom<std::int8_t>},  {"u2", &ArrayReader::fillFrom<std::uint16_t>},
        {"i2", &ArrayReader::fillFrom<std::int16_t>}, {"u4", &ArrayReader::fillFrom<std::uint32_t>},
        {"i4", &ArrayReader::fillFrom<std::int32_t>}, {"u8", &ArrayReader::fillFrom<std::uint64_t>},
        {"i8", &ArrayReader::fillFrom<std::int64_t>}, {"f2", &ArrayReader::fillFrom<_Float16>},
        {"f4", &ArrayReader::fillFrom<float>},        {"f8", &ArrayReader::fillFrom<double>},
        {"f16", &ArrayReader::fillFrom<long double>},
    };
    const auto filler = fillers.find(header.type);
    if (filler == fillers.end())
      fail("{}: the file holds NumPy's type `{}`, which is not a real number", file.path(),
           header.type);
    (this->*filler->second)(elements);
  }

  template <typename Source, typename Target>
  void fillFrom(std::span<Target> elements) {
    std::vector<Source> buffer(std::min(chunkBytes / sizeof(Source), elements.size()));
    for (std::size_t first = 0; first < elements.size(); first += buffer.size()) {
      const auto chunk = std::span(buffer).first(std::min(buffer.size(), elements.size() - first));
      readChunk({reinterpret_cast<char *>(chunk.data()), chunk.size_bytes()}, sizeof(Source),
                first);
      checkChunk<Source, Target>(chunk, first);
      const auto convert = [](Source value) { return static_cast<Target>(value); };
      if (header.isColumnMajor)
        for (std::size_t index = 0; index < chunk.size(); ++index)
          elements[destinationOf(first + index)] = convert(chunk[index]);
      else
        std::ranges::transform(chunk, &elements[first], convert);
    }
  }

  /// Reads elements of `width` bytes, from number `first` on, into this machine's byte order.
  void readChunk(std::span<char> bytes, std::size_t width, std::size_t first) {
    if (const std::size_t count = file.read(bytes); count < bytes.size())
      fail("{}: the file is truncated: its shape is {}, but it ends at {}", file.path(),
           shapeText(), placeOf(first + count / width));
    if (width > 1 && header.byteOrder != std::endian::native)
      for (std::size_t offset = 0; offset < bytes.size(); offset += width)
        std::ranges::reverse(bytes.subspan(offset, width));
  }

  template <typename Source, typename Target>
  void checkChunk(std::span<const Source> chunk, std::size_t first) const {
    if constexpr (!std::is_integral_v<Source> || sizeof(Source) >= 4) {
      using Wide = std::common_type_t<Source, double>;
      for (std::size_t index = 0; index < chunk.size(); ++index) {
        const auto value = static_cast<Wide>(chunk[index]);
        if (const char *objection = objectionTo<Target>(value))
          refuseValue(first + index, static_cast<double>(value), objection);
      }
    }
  }

  [[noreturn]] void refuseValue(std::size_t index, double value, const char *objection) const {
    fail("{}: {} holds {}, which {}", file.path(), placeOf(index), formatExactly(value), objection);
  }

  InputFile file;
  ArrayHeader header;
  std::int64_t columns = 0;
};

} // namespace

void readArray(WinnowContext &context, const char *path, WinnowType type, int rank,
               Tensor &tensor) {
  ArrayReader(path).read(context, type, rank, tensor);
}

} // namespace winnow::runtime
