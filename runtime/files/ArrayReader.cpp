#include "runtime/files/ArrayReader.h"

#include "runtime/core/Message.h"
#include "runtime/support/Elements.h"
#include "runtime/support/Failure.h"
#include "runtime/support/Format.h"
#include "runtime/support/Formatted.h"
#include "runtime/support/Parallel.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <ranges>
#include <type_traits>

namespace winnow::runtime {
namespace {

/// Small enough to stay in the cache between being read and being converted.
constexpr std::size_t chunkBytes = 1 << 16;
constexpr std::size_t elementsPerTask = 1 << 20;
/// More elements than any file has, and few enough that their bytes can be counted.
constexpr std::size_t mostInFile = std::size_t{1} << 56;
/// Rows and columns get names, for which an empty file gives no warrant.
constexpr std::size_t longestAxisOfNothing = 1 << 20;

[[noreturn]] void refuseAsTruncated(const InputFile &file, const std::string &shape,
                                    const std::string &end) {
  fail("{}: the file is truncated: its shape is {}, but it ends at {}", file.path(), shape, end);
}

/// Calls `visit` with a number of the type that NumPy calls `name`, if there is one.
template <typename Visit>
void visitType(std::string_view name, Visit visit) {
  const auto offer = [&](std::string_view known, auto zero) {
    if (name == known)
      visit(zero);
  };
  offer("b1", std::uint8_t());
  offer("u1", std::uint8_t());
  offer("i1", std::int8_t());
  offer("u2", std::uint16_t());
  offer("i2", std::int16_t());
  offer("u4", std::uint32_t());
  offer("i4", std::int32_t());
  offer("u8", std::uint64_t());
  offer("i8", std::int64_t());
  offer("f2", _Float16());
  offer("f4", 0.0F);
  offer("f8", 0.0);
  offer("f16", 0.0L);
}

} // namespace

ArrayReader::ArrayReader(InputFile input, int rank, Gaps gaps)
    : ArrayReader(readArrayHeader(input), std::move(input), rank, gaps) {}

ArrayReader::ArrayReader(ArrayHeader description, InputFile &&input, int rank, Gaps gaps)
    : file(std::move(input)), header(std::move(description)), rank(rank), gaps(gaps) {
  const std::span<const std::int64_t> shape = header.shape;
  if (shape.empty())
    fail("{}: the file holds a single number, not one row per example", file.path());
  columns = countElements(shape.subspan(1));
  if (!isSeekable())
    file.requireWhole();
  wanted = file.rows().value_or(RowSpan());
  wanted.end = std::min(wanted.end, rowsInFile());
  wanted.first = std::min(wanted.first, wanted.end);
  if (std::max({rowCount(), columns, rowCount() * columns}) > maxElements)
    fail("{}: an array of shape {} is too large: the limit is {} elements, unless it is read as "
         "`shards`",
         file.path(), shapeText(), maxElements);
  if (const auto [least, most] = std::minmax({rowsInFile(), columns});
      least == 0 && most > longestAxisOfNothing)
    fail("{}: the file holds no numbers, though its shape is {}", file.path(), shapeText());
  if (rank == 1 && columns != 1)
    fail("{}: the file should hold one number per row, but its shape is {}", file.path(),
         shapeText());
  visitType(header.type, [&](auto zero) { width = sizeof zero; });
  if (header.type == "O")
    fail("{}: the file holds pickled Python objects; convert them with `astype` before saving",
         file.path());
  if (width == 0)
    fail("{}: the file holds NumPy's type `{}`, which is not a real number", file.path(),
         header.type);
  // Before any memory is set aside on the header's word.
  if (isSeekable()) {
    const auto isThere = [&](std::size_t element) {
      char byte = 0;
      return file.readAhead((element + 1) * width - 1, {&byte, 1}) == 1;
    };
    const std::size_t count = std::min(rowsInFile(), mostInFile / (columns + 1)) * columns;
    if (count > 0 && !isThere(count - 1))
      refuseAsTruncated(file, shapeText(),
                        positionOf(destinationOf(*std::ranges::partition_point(
                            std::views::iota(std::size_t{0}, count), isThere))));
  }
}

std::string ArrayReader::shapeText() const {
  Message text;
  text.append(std::span(header.shape));
  return text.text();
}

/// Where the element at `index` in the file belongs in row-major order.
std::size_t ArrayReader::destinationOf(std::size_t index) const {
  if (!header.isColumnMajor)
    return index;
  std::size_t destination = 0;
  for (const std::size_t extent : header.shape) {
    destination = destination * extent + index % extent;
    index /= extent;
  }
  return destination;
}

std::string ArrayReader::positionOf(std::size_t destination) const {
  return columns == 1
             ? formatted("row {}", destination)
             : formatted("row {}, column {}", destination / columns, destination % columns);
}

std::string ArrayReader::placeOf(std::size_t row, std::size_t column) const {
  return formatted("{}: {}", file.path(), positionOf((wanted.first + row) * columns + column));
}

std::size_t ArrayReader::readBytes(std::size_t offset, std::span<char> bytes) {
  return isSeekable() ? file.readAhead(offset, bytes) : file.read(bytes);
}

template <typename Source, typename Target>
void ArrayReader::readRun(Run run, Target *destination, std::size_t stride) {
  std::array<Source, chunkBytes / sizeof(Source)> buffer;
  const bool isDirect = std::is_same_v<Source, Target> && stride == 1;
  for (std::size_t done = 0; done < run.count; done += buffer.size()) {
    const std::size_t first = run.first + done;
    const auto chunk =
        std::span(isDirect ? reinterpret_cast<Source *>(destination + done) : buffer.data(),
                  std::min(buffer.size(), run.count - done));
    const std::span bytes(reinterpret_cast<char *>(chunk.data()), chunk.size_bytes());
    if (const std::size_t count = readBytes(first * width, bytes); count < bytes.size())
      refuseAsTruncated(file, shapeText(), positionOf(destinationOf(first + count / width)));
    if (width > 1 && header.byteOrder != std::endian::native)
      for (std::size_t offset = 0; offset < bytes.size(); offset += width)
        std::ranges::reverse(bytes.subspan(offset, width));

    if (!surelyFit<Target, Source>(chunk)) {
      for (std::size_t index = 0; index < chunk.size(); ++index) {
        const auto value = static_cast<std::common_type_t<Source, double>>(chunk[index]);
        if (gaps == Gaps::Allowed && std::isnan(value) && std::is_floating_point_v<Target>)
          continue;
        if (const char *objection = objectionTo<Target>(value))
          fail("{}: {} holds {}, which {}", file.path(), positionOf(destinationOf(first + index)),
               formatExactly(static_cast<double>(value)), objection);
      }
    }
    for (std::size_t index = 0; !isDirect && index < chunk.size(); ++index)
      destination[(done + index) * stride] = static_cast<Target>(+chunk[index]);
  }
}

template <typename Target>
void ArrayReader::readRows(std::size_t first, std::span<Target> elements) {
  if (elements.empty())
    return;
  first += wanted.first;
  visitType(header.type, [&]<typename Source>(Source) {
    if (!header.isColumnMajor) {
      readRun<Source>({first * columns, elements.size()}, elements.data(), 1);
      return;
    }
    for (std::size_t top = 0; top < rowsInFile() * columns; top += rowsInFile())
      readRun<Source>({top + first, elements.size() / columns}, &elements[destinationOf(top)],
                      columns);
  });
}

template void ArrayReader::readRows(std::size_t, std::span<std::int32_t>);
template void ArrayReader::readRows(std::size_t, std::span<double>);

void ArrayReader::finish() {
  if (char extra = 0; readBytes(rowsInFile() * columns * width, {&extra, 1}) != 0)
    fail("{}: the file goes on after the {} array that its header describes", file.path(),
         shapeText());
  if (file.wasCutShort())
    fail("{}: the file is truncated: it ends before its checksum", file.path());
}

void ArrayReader::readAll(WinnowContext &context, WinnowType type, Tensor &tensor,
                          std::vector<std::size_t> shape) {
  if (shape.empty()) {
    shape = {rowCount(), columns};
    shape.resize(rank);
  }
  const auto fill = [&]<typename Target>(Target) {
    const std::span<Target> elements = resize<Target>(context, tensor, shape);
    const bool splits = isSeekable() && !header.isColumnMajor;
    inParallel(rowCount(), 1 + (splits ? elementsPerTask / (columns + 1) : rowCount()),
               [&](Range rows) {
                 readRows(rows.first, elements.subspan(rows.first * columns, rows.count * columns));
               });
  };
  if (type == WINNOW_I32)
    fill(0);
  else if (type == WINNOW_F32)
    fill(0.0F);
  else
    fill(0.0);
  finish();
}

} // namespace winnow::runtime
