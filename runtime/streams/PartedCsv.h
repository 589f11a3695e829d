// One CSV file, written part by part by all the processes, and whole or not at all.
#ifndef WINNOW_RUNTIME_STREAMS_PARTEDCSV_H
#define WINNOW_RUNTIME_STREAMS_PARTEDCSV_H

#include "runtime/files/OutputFile.h"
#include "runtime/files/OutputTable.h"
#include "runtime/streams/ScratchFile.h"

#include <optional>

namespace winnow::runtime {

class PartedCsv {
public:
  explicit PartedCsv(const std::filesystem::path &target);

  void append(const OutputColumns &columns, const TextStore &texts);
  /// The first process adds the lines of the others, in order.
  void commit();

private:
  void requireHeading(const std::string &other) const;

  std::filesystem::path path;
  OutputFile file;
  std::optional<ScratchFile> waiting; ///< The lines of a process that is not the first.
  std::string heading;
};

} // namespace winnow::runtime

#endif
