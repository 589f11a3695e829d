// The `winnow` dialect. The .td files beside this one document its ops and types.
#ifndef WINNOW_DIALECT_IR_WINNOW_H
#define WINNOW_DIALECT_IR_WINNOW_H

#include "dialect/IR/Subscripts.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace winnow::ir {

mlir::LogicalResult verifySubscripts(mlir::Operation *op);

/// The type of a tensor in this dialect, where sizes are operands.
mlir::RankedTensorType tensorType(mlir::Type element, size_t rank);

/// 0 for a scalar.
size_t rankOf(mlir::Value value);

inline bool isTensor(mlir::Value value) { return mlir::isa<mlir::TensorType>(value.getType()); }

} // namespace winnow::ir

#include "dialect/IR/WinnowDialect.h.inc"
#include "dialect/IR/WinnowEnums.h.inc"
#include "dialect/IR/WinnowInterfaces.h.inc"
#define GET_TYPEDEF_CLASSES
#include "dialect/IR/WinnowTypes.h.inc"
#define GET_OP_CLASSES
#include "dialect/IR/WinnowOps.h.inc"

namespace winnow::ir {

unsigned arityOf(Fn fn);

inline bool isComparison(Fn fn) { return fn >= Fn::Eq && fn <= Fn::Le; }

/// The type of `fn` applied to values of type `element`, unless it is a cast.
mlir::Type resultTypeOf(Fn fn, mlir::Type element);

inline constexpr llvm::StringLiteral gpuAttribute = "winnow.gpu";
/// The `WinnowDevice` that the module around `op` targets, if that is a GPU.
std::optional<int> gpuApiOf(mlir::Operation *op);
inline bool targetsGpu(mlir::Operation *op) { return gpuApiOf(op).has_value(); }

/// The subscripts of an op that has been verified.
Subscripts subscriptsOf(ArrayOp op);

} // namespace winnow::ir

#endif
