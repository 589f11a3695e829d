// The index notation of array ops, such as "iJ,i->i".
#ifndef WINNOW_DIALECT_IR_SUBSCRIPTS_H
#define WINNOW_DIALECT_IR_SUBSCRIPTS_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>

namespace winnow::ir {

/// Axes are numbered from 0, which is written `i`.
struct Subscripts {
  using List = llvm::SmallVector<unsigned, 4>;
  static constexpr unsigned maxAxes = 'z' - 'i' + 1;

  llvm::SmallVector<List, 3> inputs;
  List result;
  List indexed; ///< The axes written as capitals, in order.

  static std::optional<Subscripts> parse(llvm::StringRef text, size_t inputCount);
  [[nodiscard]] std::string str() const;
};

} // namespace winnow::ir

#endif
