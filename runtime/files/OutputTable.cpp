#include "runtime/files/OutputTable.h"

#include "runtime/files/ArrayHeader.h"
#include "runtime/files/CsvWriter.h"
#include "runtime/files/OutputFile.h"
#include "runtime/files/Safetensors.h"
#include "runtime/support/Elements.h"
#include "runtime/support/Failure.h"

namespace winnow::runtime {
namespace {

void writeNpy(const std::filesystem::path &path, const OutputColumns &columns) {
  if (columns.size() != 1)
    fail("cannot write {}: an NPY file holds one array, not {}; write CSV instead", path.string(),
         columns.size());
  if (columns.front().isText)
    fail("cannot write {}: an NPY file holds numbers, not text; write CSV instead", path.string());
  const Tensor &array = columns.front().values;
  OutputFile file(path);
  file.append(npyHeaderFor(array));
  file.append(bytesOf(array));
  file.commit();
}

} // namespace

void OutputTable::addColumn(WinnowContext &context, const char *name, const Tensor &values,
                            bool isText) {
  OutputColumn &column = columns.emplace_back();
  column.name = name;
  column.isText = isText;
  check(context, winnow_copy(&context, &values, &column.values));
}

void OutputTable::write(const std::filesystem::path &path, const TextStore &texts) {
  const OutputColumns given = take();
  if (path.extension() == ".csv")
    writeCsv(path, given, texts);
  else if (path.extension() == ".npy")
    writeNpy(path, given);
  else if (path.extension() == ".safetensors")
    writeSafetensors(path, given, texts);
  else
    fail("cannot write {}: the name must end in .csv, .npy or .safetensors", path.string());
}

} // namespace winnow::runtime
