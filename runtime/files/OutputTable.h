// Named arrays on their way to a file.
#ifndef WINNOW_RUNTIME_FILES_OUTPUTTABLE_H
#define WINNOW_RUNTIME_FILES_OUTPUTTABLE_H

#include "runtime/core/Tensor.h"
#include "runtime/support/TextStore.h"

#include <filesystem>
#include <list>
#include <string>
#include <utility>
#include <vector>

namespace winnow::runtime {

struct OutputColumn {
  std::string name;
  Tensor values;
  bool isText = false;               ///< The values are then ids.
  std::vector<std::string> headings; ///< Of a matrix's columns, if they have names.
};
using OutputColumns = std::list<OutputColumn>;

class OutputTable {
public:
  /// Keeps a copy, since the slot may be used again before the table is written.
  void addColumn(WinnowContext &context, const char *name, const Tensor &values, bool isText);
  /// Names the columns of the matrix that was added last.
  void head(std::vector<std::string> headings) { columns.back().headings = std::move(headings); }
  /// The columns given so far, which are then forgotten.
  OutputColumns take() { return std::exchange(columns, {}); }
  /// Writes the columns given so far, in the format that the path's ending says, and forgets them.
  void write(const std::filesystem::path &path, const TextStore &texts);

private:
  OutputColumns columns;
};

} // namespace winnow::runtime

#endif
