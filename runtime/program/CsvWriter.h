// Writes columns as CSV that a spreadsheet can open safely.
#ifndef WINNOW_RUNTIME_PROGRAM_CSVWRITER_H
#define WINNOW_RUNTIME_PROGRAM_CSVWRITER_H

#include "runtime/program/OutputTable.h"

namespace winnow::runtime {

void writeCsv(const std::filesystem::path &path, const OutputColumns &columns,
              const TextStore &texts);

} // namespace winnow::runtime

#endif
