#include "runtime/streams/Shards.h"

#include "runtime/files/ArrayHeader.h"
#include "runtime/files/InputLog.h"
#include "runtime/support/Failure.h"
#include "runtime/tables/VoteFiles.h"

#include <glob.h>

#include <algorithm>
#include <cstring>
#include <filesystem>

namespace winnow::runtime {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t cellsPerPart = 1 << 22;

/// Leaves out what other programs keep beside their data, such as `_SUCCESS` and `.part-0.crc`.
void addFilesUnder(const fs::path &folder, std::vector<std::string> &files) {
  std::error_code error;
  for (const fs::directory_entry &entry : fs::directory_iterator(folder, error)) {
    if (const char first = entry.path().filename().native().front(); first == '.' || first == '_')
      continue;
    if (std::error_code ignored; entry.is_directory(ignored))
      addFilesUnder(entry.path(), files);
    else
      files.push_back(entry.path());
  }
  if (error)
    fail("cannot read {}: {}", folder.string(), error.message());
}

std::vector<std::string> findFiles(const std::string &pattern) {
  std::vector<std::string> files;
  std::error_code ignored; // The path is then no file.
  if (fs::is_directory(pattern, ignored)) {
    addFilesUnder(pattern, files);
  } else if (fs::exists(pattern, ignored)) {
    files = {pattern};
  } else {
    glob_t found{};
    glob(pattern.c_str(), GLOB_NOSORT | GLOB_BRACE, nullptr, &found);
    files.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
    globfree(&found);
  }
  if (files.empty())
    fail("{}: there are no such files", pattern);
  for (const std::string &file : files) {
    if (!fs::is_regular_file(file, ignored))
      fail("{}: a shard is read more than once, so it must be an ordinary file", file);
    logInput(file, Identity::Stamp);
  }
  // part-2 comes before part-10.
  std::ranges::sort(files, [](const std::string &a, const std::string &b) {
    return strverscmp(a.c_str(), b.c_str()) < 0;
  });
  return files;
}

/// The row at which each part of a file starts. A file with no rows has no parts.
std::vector<std::size_t> findCuts(const std::string &path, Cutting cutting) {
  const auto rowsFor = [&](std::size_t columns) {
    return cutting.rows > 0 ? cutting.rows : 1 + cellsPerPart / std::max<std::size_t>(columns, 1);
  };
  InputFile file(FilePart{path, RowSpan{0, 0}}.name());
  std::vector<std::size_t> cuts;
  if (!file.isSeekable())
    return {0};
  if (isNpy(file)) {
    const ArrayReader array(std::move(file), 2);
    if (std::cmp_greater(array.description().shape.front(), maxElements))
      fail("{}: a stream can have at most {} rows", path, maxElements);
    for (std::size_t row = 0; std::cmp_less(row, array.description().shape.front());
         row += rowsFor(array.columnCount()))
      cuts.push_back(row);
    return cuts;
  }
  if (!file.contents().starts_with(parquetMark))
    return {0};
  const Table table(std::move(file), {});
  const bool staysWhole = cutting.keepsItems && isLong(table);
  for (std::size_t row = 0; const std::size_t group : table.groups()) {
    if (group > 0 && (cuts.empty() ||
                      (!staysWhole && row + group - cuts.back() > rowsFor(table.names().size()))))
      cuts.push_back(row);
    row += group;
  }
  return cuts;
}

} // namespace

std::vector<std::string> listParts(const std::string &pattern, Cutting cutting) {
  std::vector<std::string> parts;
  for (const std::string &path : findFiles(pattern)) {
    std::vector<std::size_t> cuts = findCuts(path, cutting);
    // The last part is open, so that a file that is cut like this one loses no rows.
    cuts.push_back(RowSpan::toTheEnd);
    for (std::size_t next = 1; next < cuts.size(); ++next)
      parts.push_back(
          cuts.size() == 2 ? path : FilePart{path, RowSpan{cuts[next - 1], cuts[next]}}.name());
  }
  if (parts.empty())
    fail("{}: the files have no rows", pattern);
  return parts;
}

std::vector<std::string> listPartsLike(const std::string &pattern,
                                       std::span<const std::string> like) {
  std::vector<std::string> files = findFiles(pattern);
  std::erase_if(files, [](const std::string &path) { return findCuts(path, {}).empty(); });
  std::vector<std::string> parts;
  std::size_t counterparts = 0;
  for (const std::string &name : like) {
    const std::optional<RowSpan> rows = FilePart::named(name).rows;
    counterparts += !rows || rows->first == 0 ? 1 : 0;
    if (counterparts <= files.size())
      parts.push_back(FilePart{files[counterparts - 1], rows}.name());
  }
  if (counterparts != files.size())
    fail("{}: there are {} files with rows, but the shards that they go with have {}", pattern,
         files.size(), counterparts);
  return parts;
}

} // namespace winnow::runtime
