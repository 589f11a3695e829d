// Writes columns as CSV that a spreadsheet can open safely.
#ifndef WINNOW_RUNTIME_FILES_CSVWRITER_H
#define WINNOW_RUNTIME_FILES_CSVWRITER_H

#include "runtime/files/OutputTable.h"

namespace winnow::runtime {

std::string csvHeading(const OutputColumns &columns);
/// Gives `append` the lines under the heading, in order. `path` is for messages.
void makeCsvLines(const std::filesystem::path &path, const OutputColumns &columns,
                  const TextStore &texts, const std::function<void(std::string_view)> &append);

void writeCsv(const std::filesystem::path &path, const OutputColumns &columns,
              const TextStore &texts);

} // namespace winnow::runtime

#endif
