#include "runtime/files/ArrayHeader.h"

#include "runtime/support/Failure.h"
#include "runtime/support/Formatted.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <map>
#include <string_view>

namespace winnow::runtime {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view npyMagic = "\x93NUMPY";
constexpr std::size_t signatureBytes = 4;
constexpr std::size_t maxNpyHeaderBytes = 1 << 20;

std::uint32_t readUnsigned(InputFile &file, std::size_t width, std::endian order) {
  std::string bytes = file.readHeader(width);
  if (order == std::endian::little)
    std::ranges::reverse(bytes);
  std::uint32_t number = 0;
  for (const char byte : bytes)
    number = number << 8 | static_cast<std::uint8_t>(byte);
  return number;
}

/// Reads the Python literal `{'descr': '<f4', 'fortran_order': False, 'shape': (3, 2), }`.
class NpyDictionary {
public:
  explicit NpyDictionary(InputFile &file) : path(file.path()) {
    const std::string rest = file.readHeader(npyMagic.size() - signatureBytes);
    const int version = static_cast<std::uint8_t>(file.readHeader(2).front());
    if (!npyMagic.ends_with(rest) || version < 1 || version > 3)
      refuse();
    const std::size_t length = readUnsigned(file, version == 1 ? 2 : 4, std::endian::little);
    if (length > maxNpyHeaderBytes)
      refuse();
    text = file.readHeader(length);
    std::erase(text, ' ');
    std::ranges::replace(text, '"', '\'');
  }

  [[nodiscard]] ArrayHeader header() const {
    if (after("descr").starts_with('['))
      fail("{}: the file holds records with named fields, not plain numbers", path);
    const std::string_view type = enclosed("descr", '\'', '\'');
    const std::string_view order = after("fortran_order");
    if (!order.starts_with("True") && !order.starts_with("False"))
      refuse();
    return {
        .type = std::string(type.substr(std::min(type.find_first_not_of("<>|="), type.size()))),
        .byteOrder = type.starts_with('>') ? std::endian::big : std::endian::little,
        .isColumnMajor = order.starts_with("True"),
        .shape = shape(),
    };
  }

private:
  [[noreturn]] void refuse() const { fail("{}: the NPY header is malformed", path); }

  [[nodiscard]] std::string_view after(std::string_view key) const {
    const std::string label = formatted("'{}':", key);
    const std::size_t start = text.find(label);
    if (start == std::string::npos)
      refuse();
    return std::string_view(text).substr(start + label.size());
  }

  [[nodiscard]] std::string_view enclosed(std::string_view key, char open, char close) const {
    const std::string_view value = after(key);
    const std::size_t end = value.find(close, 1);
    if (!value.starts_with(open) || end == std::string_view::npos)
      refuse();
    return value.substr(1, end - 1);
  }

  [[nodiscard]] std::vector<std::int64_t> shape() const {
    std::vector<std::int64_t> extents;
    for (std::string_view rest = enclosed("shape", '(', ')'); !rest.empty();) {
      std::int64_t &extent = extents.emplace_back();
      const auto [stop, error] = std::from_chars(rest.begin(), rest.end(), extent);
      if (error != std::errc() || extent < 0)
        refuse();
      // Python 2 wrote an L after each number.
      rest.remove_prefix(std::min(rest.find_first_not_of("L,", stop - rest.begin()), rest.size()));
    }
    return extents;
  }

  std::string path;
  std::string text;
};

} // namespace

ArrayHeader readArrayHeader(InputFile &file) {
  std::array<char, signatureBytes> first{};
  const std::string_view signature(first.data(), file.read(first));
  if (signature.empty())
    fail("{}: the file is {}", file.path(), file.wasCutShort() ? "truncated" : "empty");
  if (signature == npyMagic.substr(0, signatureBytes))
    return NpyDictionary(file).header();

  // IDX starts with two zeros, a code for the type, and the rank.
  const std::map<char, const char *> idxTypes{{0x08, "u1"}, {0x09, "i1"}, {0x0B, "i2"},
                                              {0x0C, "i4"}, {0x0D, "f4"}, {0x0E, "f8"}};
  if (!signature.starts_with("\0\0"sv) || !idxTypes.contains(first[2]))
    fail("{}: the file is neither NPY nor IDX", file.path());
  std::vector<std::int64_t> shape(static_cast<std::uint8_t>(first[3]));
  for (std::int64_t &extent : shape)
    extent = readUnsigned(file, 4, std::endian::big);
  return {.type = idxTypes.at(first[2]), .byteOrder = std::endian::big, .shape = std::move(shape)};
}

std::string npyHeaderFor(const Tensor &tensor) {
  static constexpr std::array types{"|b1", "<i4", "<f4", "<f8"};
  std::string shape;
  for (const std::int32_t extent : tensor.shape())
    shape += formatted("{},", extent);
  const std::string dictionary = formatted(
      "{{'descr': '{}', 'fortran_order': False, 'shape': ({}), }}", types.at(tensor.type()), shape);

  // After the magic come the version and the length; the whole is padded to a multiple of 64 bytes.
  const std::size_t prefix = npyMagic.size() + 4;
  const std::size_t length = roundUpToLine(prefix + dictionary.size() + 1) - prefix;
  const std::string versionAndLength{1, 0, static_cast<char>(length),
                                     static_cast<char>(length >> 8)};
  return formatted("{}{}{:<{}}\n", npyMagic, versionAndLength, dictionary, length - 1);
}

} // namespace winnow::runtime
