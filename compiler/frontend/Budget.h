// Bounds the work of evaluating a spec, which calls and lists can multiply without end.
#ifndef WINNOW_COMPILER_FRONTEND_BUDGET_H
#define WINNOW_COMPILER_FRONTEND_BUDGET_H

#include "compiler/frontend/Object.h"

namespace winnow::frontend {

/// All the functions of a module share one. It counts ops by listening to their builders.
class Budget : public mlir::OpBuilder::Listener {
public:
  void countExpression() { ++expressions; }
  /// Objects are copied whole, so each of their items counts.
  void countCopy(const Object &object);
  void countValues(size_t count) { values += count; }

  /// What the spec has too much of, or null.
  [[nodiscard]] const char *excess() const;

  void notifyOperationInserted(mlir::Operation * /*op*/,
                               mlir::OpBuilder::InsertPoint /*previous*/) override {
    ++operations;
  }

private:
  size_t expressions = 0;
  size_t values = 0;
  size_t operations = 0;
};

} // namespace winnow::frontend

#endif
