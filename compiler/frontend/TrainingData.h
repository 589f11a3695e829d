// The data that a `train` statement runs over, and batches of its rows.
#ifndef WINNOW_COMPILER_FRONTEND_TRAININGDATA_H
#define WINNOW_COMPILER_FRONTEND_TRAININGDATA_H

#include "compiler/frontend/Evaluator.h"

namespace winnow::frontend {

class TrainingData {
public:
  /// Only models need features and labels. Without them there are 0 features and 0 classes.
  TrainingData(Evaluator &evaluator, const ast::Train &statement, Scope &scope, bool isForModels);

  /// Starts a step on a stream, by making the next part the data. The gradient check takes any
  /// part.
  void loadPart();
  /// Joins the gradient of a batch of `count` rows to those of the processes that share a stream.
  Array joinGradient(const Array &gradient, mlir::Value count, mlir::Value batchSize);
  Array sumOverProcesses(const Array &array);

  /// Every field at the rows `positions`.
  Record take(const Array &positions);
  Array take(const Array &column, const Array &positions);
  /// `column` with `values` at the rows `positions`, which are distinct.
  Array put(const Array &column, const Array &positions, const Array &values);
  /// `value` once for each row.
  Array repeat(const Array &value);
  void requireRows(const Array &column, const std::string &name);

  mlir::Value allRows;
  mlir::Value rows; ///< Of a stream, those of the current part.
  mlir::Value features;
  mlir::Value classes;

private:
  void adopt(const Object &given);
  /// Takes a pass, which checks every part and finds the sizes.
  void survey(const Object &parts);
  void countRows(const Array &column, const std::string &name);

  Evaluator &e;
  const ast::Train &statement;
  bool isForModels;
  struct Stream {
    Object parts;
    Array rows; ///< Of each part.
  };
  std::optional<Stream> stream;
  Record fields;
  std::string counted; ///< The field that gave the number of rows.
};

/// Whether a field of a data set belongs to its rows, and does not name its classes or features.
inline bool isPerRow(llvm::StringRef field) {
  return field != "class_names" && field != "feature_names";
}

/// The number of classes. If the spec has not stated it, `labels` give it from here on.
mlir::Value countClasses(Evaluator &evaluator, const Array &labels);

} // namespace winnow::frontend

#endif
