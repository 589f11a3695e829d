#include "runtime/files/Safetensors.h"

#include "runtime/files/OutputFile.h"
#include "runtime/support/Elements.h"
#include "runtime/support/Failure.h"
#include "runtime/support/Format.h"
#include "runtime/support/Formatted.h"
#include "runtime/support/JsonDepth.h"

#include <zlib.h>

#include <cstring>

namespace winnow::runtime {
namespace {

using nlohmann::json;

constexpr int formatVersion = 1;
constexpr const char *metadataKey = "__metadata__";
constexpr const char *versionKey = "winnow_format";
constexpr const char *checksumKey = "crc32";
constexpr std::string_view textPrefix = "text:";
/// In the order of WinnowType.
constexpr std::array typeNames{"BOOL", "I32", "F32", "F64"};

uLong extendChecksum(uLong checksum, std::string_view bytes) {
  return crc32_z(checksum, reinterpret_cast<const Bytef *>(bytes.data()), bytes.size());
}

std::string dump(const json &value) {
  return value.dump(-1, ' ', false, json::error_handler_t::replace);
}

/// The bytes of a file need not be aligned.
template <typename Source, typename Target>
void convert(std::string_view bytes, std::span<Target> elements) {
  for (std::size_t index = 0; index < elements.size(); ++index) {
    Source value;
    std::memcpy(&value, &bytes[index * sizeof value], sizeof value);
    elements[index] = static_cast<Target>(value);
  }
}

} // namespace

void writeSafetensors(const std::filesystem::path &path, const OutputColumns &columns,
                      const TextStore &texts, const std::map<std::string, std::string> &notes) {
  json metadata = notes;
  metadata[versionKey] = std::to_string(formatVersion);
  std::vector<const OutputColumn *> arrays;
  for (const OutputColumn &column : columns) {
    const std::string key = std::string(textPrefix) + column.name;
    if (column.isText && column.values.rank() > 1)
      fail("cannot write {}: the text `{}` has more than one axis", path.string(), column.name);
    if (column.isText)
      metadata[key] = dump(texts.strings(elementsOf(column.values)));
    else
      arrays.push_back(&column);
    if (!column.headings.empty())
      metadata[key + ".headings"] = dump(column.headings);
  }
  // The widest come first, which aligns them all.
  std::ranges::stable_sort(arrays, std::greater(),
                           [](const OutputColumn *array) { return sizeOf(array->values.type()); });

  json header;
  std::size_t offset = 0;
  uLong checksum = 0;
  for (const OutputColumn *array : arrays) {
    const std::string_view bytes = bytesOf(array->values);
    const Shape shape = array->values.shape();
    header[array->name] = {{"dtype", typeNames.at(array->values.type())},
                           {"shape", std::vector(shape.begin(), shape.end())},
                           {"data_offsets", {offset, offset + bytes.size()}}};
    offset += bytes.size();
    checksum = extendChecksum(checksum, bytes);
  }
  metadata[checksumKey] = std::to_string(checksum);
  header[metadataKey] = std::move(metadata);

  std::string text = dump(header);
  text.resize(roundUpToLine(text.size()), ' ');
  const std::uint64_t length = text.size();
  OutputFile file(path);
  file.append({reinterpret_cast<const char *>(&length), sizeof length});
  file.append(text);
  for (const OutputColumn *array : arrays)
    file.append(bytesOf(array->values));
  file.commit();
}

SavedFile::SavedFile(const char *path) : file(path), data(file.contents()) {
  std::uint64_t length = 0;
  if (data.size() <= sizeof length || data[sizeof length] != '{')
    fail("{}: the file is not in the safetensors format", path);
  std::memcpy(&length, data.data(), sizeof length);
  data.remove_prefix(sizeof length);
  if (length > data.size())
    refuse("it ends inside its header");
  if (nestsTooDeep(data.substr(0, length)))
    refuse("its header is nested too deep");
  tensors = json::parse(data.substr(0, length), nullptr, false);
  data.remove_prefix(length);
  if (!tensors.is_object())
    refuse("its header is not JSON");
  metadata = tensors.value(metadataKey, json::object());
  tensors.erase(metadataKey);
  if (!metadata.is_object() || !std::ranges::all_of(metadata, &json::is_string))
    refuse("its metadata is not text");

  // Other programs write neither a version nor a checksum.
  if (!metadata.contains(versionKey))
    return;
  if (const std::string version = metadata[versionKey]; version != std::to_string(formatVersion))
    fail("{}: the file is in format {}, but this Winnow reads format {}; use a newer Winnow", path,
         version, formatVersion);
  if (metadata.value(checksumKey, "") != std::to_string(extendChecksum(0, data)))
    refuse("its numbers do not match their checksum");
}

void SavedFile::refuse(std::string_view cause) const {
  fail("{}: the file is damaged: {}", file.path(), cause);
}

void SavedFile::refuseField(const std::string &name) const {
  std::vector<std::string> names;
  for (const auto &entry : tensors.items())
    names.push_back(entry.key());
  for (const auto &entry : metadata.items())
    if (entry.key().starts_with(textPrefix))
      names.push_back(entry.key().substr(textPrefix.size()));
  if (std::ranges::find(names, name) != names.end())
    fail("{}: `{}` holds {}", file.path(), name,
         tensors.contains(name) ? "numbers, not text" : "text, not numbers");
  fail("{}: there is no field `{}`; the file has {}", file.path(), name, formatNames(names));
}

SavedFile::Field SavedFile::field(const std::string &name, WinnowType widest) const try {
  if (!tensors.contains(name))
    refuseField(name);
  const json &entry = tensors[name];
  const auto typeName = entry.at("dtype").get<std::string>();
  auto shape = entry.at("shape").get<std::vector<std::size_t>>();
  const auto [begin, end] = entry.at("data_offsets").get<std::array<std::size_t, 2>>();

  const auto readable = std::span(typeNames).first(widest + 1);
  const auto known = std::ranges::find(readable, typeName);
  if (known == readable.end())
    fail("{}: `{}` holds {}, which cannot be loaded as {}", file.path(), name, typeName,
         std::array{"bool", "i32", "f32", "real numbers"}.at(widest));
  const auto type = static_cast<WinnowType>(known - readable.begin());
  if (begin > end || end > data.size() ||
      end - begin != countElements<std::size_t>(shape) * sizeOf(type))
    refuse(formatted("`{}` does not have the bytes that its shape needs", name));
  return {.type = type, .shape = std::move(shape), .bytes = data.substr(begin)};
} catch (const json::exception &) {
  refuse(formatted("the entry for `{}` is malformed", name));
}

template <typename Target>
void SavedFile::Field::convertTo(std::span<Target> elements) const {
  constexpr std::array converters{convert<std::uint8_t, Target>, convert<std::int32_t, Target>,
                                  convert<float, Target>, convert<double, Target>};
  converters.at(type)(bytes, elements);
}

template <typename Target>
void SavedFile::load(WinnowContext &context, const std::string &name, int rank,
                     Tensor &tensor) const {
  Field found = field(name, std::is_integral_v<Target> ? WINNOW_I32 : WINNOW_F64);
  if (std::ssize(found.shape) != rank)
    fail("{}: `{}` has rank {}, not {}", file.path(), name, found.shape.size(), rank);
  found.shape.insert(found.shape.begin(), maxRank - rank, 1);
  found.convertTo(resize<Target>(context, tensor, found.shape));
}

void SavedFile::loadLike(WinnowContext &context, const std::string &name, const Tensor &like,
                         Tensor &tensor) const {
  const Field found = field(name, like.type() == WINNOW_F32 ? WINNOW_F64 : like.type());
  const std::vector<std::size_t> shape(like.shape().begin(), like.shape().end());
  if (found.shape != shape)
    fail("{}: `{}` has the shape {}, but this spec needs {}", file.path(), name, dump(found.shape),
         dump(shape));
  check(context, winnow_resize(&context, &tensor, like.type(), like.rank(), like.shape().data()));
  visitElements(tensor, [&]<typename Target>(const Target *) {
    found.convertTo(elementsOf<Target>(tensor));
  });
}

template void SavedFile::load<double>(WinnowContext &, const std::string &, int, Tensor &) const;
template void SavedFile::load<std::int32_t>(WinnowContext &, const std::string &, int,
                                            Tensor &) const;

std::vector<std::string> SavedFile::loadTexts(const std::string &name) const try {
  const auto entry = metadata.find(std::string(textPrefix) + name);
  if (entry == metadata.end())
    refuseField(name);
  return json::parse(entry->get<std::string>()).get<std::vector<std::string>>();
} catch (const json::exception &) {
  refuse(formatted("the entry for `{}` is malformed", name));
}

} // namespace winnow::runtime
