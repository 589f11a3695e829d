// Columns on their way to a CSV or NPY file.
#ifndef WINNOW_RUNTIME_PROGRAM_TABLE_H
#define WINNOW_RUNTIME_PROGRAM_TABLE_H

#include "runtime/core/Tensor.h"

#include <filesystem>
#include <list>
#include <string>

namespace winnow::runtime {

class Table {
public:
  /// Keeps a copy, since the slot may be used again before the table is written.
  void addColumn(WinnowContext &context, const char *name, const Tensor &values);
  /// Writes the columns given so far, and forgets them.
  void write(const std::filesystem::path &path);

  struct Column {
    std::string name;
    Tensor values;
  };

private:
  std::list<Column> columns;
};

} // namespace winnow::runtime

#endif
