// The parameters of an exported kernel, bound either to its caller's arguments or to samples.
#ifndef WINNOW_COMPILER_FRONTEND_SIGNATURE_H
#define WINNOW_COMPILER_FRONTEND_SIGNATURE_H

#include "compiler/frontend/Evaluator.h"

namespace winnow::frontend {

/// The type of a kernel's parameter, which `Signature` has checked to be stated.
const ast::Type &typeOf(const ast::Parameter &parameter);

class Signature {
public:
  /// Gives an argument from its parameter, its element type and its stated sizes.
  using Make =
      llvm::function_ref<Array(const ast::Parameter &, mlir::Type, llvm::ArrayRef<std::string>)>;
  /// Reads an argument from its storage, once equal sizes are one value, so that the work can be
  /// fused.
  using Decode = llvm::function_ref<Array(const ast::Parameter &, const Array &)>;

  Signature(Evaluator &evaluator, const ast::Export &kernel);

  /// Checks the arguments, and defines them and their sizes in `scope`.
  void bind(Make make, Decode decode = {});
  /// The name by which the caller knows a size.
  [[nodiscard]] std::string nameOf(mlir::Value size) const;

  Scope &scope;
  std::vector<Array> logits;
  Array labels;

private:
  /// The first arguments are the logits of each model, and the next one holds the labels.
  void findLogitsAndLabels();
  void bindSizes(const ast::Parameter &parameter, Array &argument);
  void bindClasses(const Array &first);
  Object validate(const ast::Parameter &parameter, const Array &argument, size_t position);

  Evaluator &e;
  const ast::Export &kernel;
  const ast::Clauses *clauses; ///< Null if the kernel gives a value.
  size_t logitCount = 0;
  std::map<std::string, mlir::Value> sizes;
  mlir::Value firstWidth;
};

} // namespace winnow::frontend

#endif
