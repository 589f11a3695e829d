// Reads a matrix of numbers, with a row for each example, from an array or a table.
#ifndef WINNOW_RUNTIME_TABLES_FEATUREFILES_H
#define WINNOW_RUNTIME_TABLES_FEATUREFILES_H

#include "runtime/core/Tensor.h"
#include "runtime/tables/Table.h"

namespace winnow::runtime {

/// What the numbers are, which decides the columns of a table that are taken. Ids never are.
enum class Numbers : std::uint8_t {
  Features,      ///< All but labels.
  Probabilities, ///< Likewise; or those like `p_cat`, which is then called `cat`.
  Vector,        ///< The only one.
  Labels,        ///< The one with labels.
};

struct FeatureRequest {
  const char *path;
  Numbers kind;
  WinnowType type;
  bool holdsLabels = false;           ///< If so, even a column `y` may be those.
  std::span<const TextId> known = {}; ///< Unless they only count from 0, the columns to take.
};

struct FeatureFile {
  std::vector<TextId> ids;     ///< None if the file has none.
  std::vector<TextId> columns; ///< Numerals if they are only numbered.
  SharedTable table;           ///< Null if the file holds an array.
};

FeatureFile readFeatures(const FeatureRequest &request, TextStore &store, WinnowContext &context,
                         Tensor &values);

} // namespace winnow::runtime

#endif
