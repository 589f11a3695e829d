#include "runtime/streams/PartedCsv.h"

#include "runtime/files/CsvWriter.h"
#include "runtime/modules/Cluster.h"
#include "runtime/support/Failure.h"

namespace winnow::runtime {
namespace {

constexpr std::size_t messageBytes = 1 << 22;

} // namespace

PartedCsv::PartedCsv(const std::filesystem::path &target) : path(target), file(target) {
  if (path.extension() != ".csv")
    fail("cannot write {}: the name of a stream's file must end in .csv", path.string());
  if (!cluster().isFirst())
    waiting.emplace();
}

void PartedCsv::requireHeading(const std::string &other) const {
  if (!heading.empty() && other != heading)
    fail("cannot write {}: the parts of the stream have different columns", path.string());
}

void PartedCsv::append(const OutputColumns &columns, const TextStore &texts) {
  const std::string own = csvHeading(columns);
  requireHeading(own);
  if (std::exchange(heading, own).empty())
    file.append(heading);
  makeCsvLines(path, columns, texts, [&](std::string_view lines) {
    if (waiting)
      waiting->append(std::as_bytes(std::span(lines)));
    else
      file.append(lines);
  });
}

void PartedCsv::commit() {
  requireHeading(cluster().broadcast(heading, 0));
  // An empty message ends the lines of a process.
  std::string buffer(messageBytes, '\0');
  if (waiting) {
    for (std::size_t sent = 0; !buffer.empty(); sent += buffer.size()) {
      buffer.resize(std::min(buffer.size(), waiting->size() - sent));
      waiting->read(sent, std::as_writable_bytes(std::span(buffer)));
      cluster().sendToFirst(buffer);
    }
  } else {
    for (int from = 1; from < cluster().size();) {
      const std::string_view lines = cluster().receive(buffer, from);
      file.append(lines);
      from += lines.empty() ? 1 : 0;
    }
    file.commit();
  }
  cluster().wait();
}

} // namespace winnow::runtime
