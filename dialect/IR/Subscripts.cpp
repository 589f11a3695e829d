#include "dialect/IR/Subscripts.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace winnow::ir {

std::optional<Subscripts> Subscripts::parse(llvm::StringRef text, size_t inputCount) {
  if (!text.contains("->"))
    return std::nullopt;
  auto [left, right] = text.split("->");
  llvm::SmallVector<llvm::StringRef> words;
  if (inputCount > 0 || !left.empty())
    left.split(words, ',');
  if (words.size() != inputCount)
    return std::nullopt;
  words.push_back(right);

  Subscripts subscripts;
  for (llvm::StringRef word : words) {
    List &axes = subscripts.inputs.emplace_back();
    for (char letter : word) {
      auto axis = static_cast<unsigned>(llvm::toLower(letter) - 'i');
      if (axis >= maxAxes)
        return std::nullopt;
      axes.push_back(axis);
      if (llvm::isUpper(letter) && !llvm::is_contained(subscripts.indexed, axis))
        subscripts.indexed.push_back(axis);
    }
  }
  subscripts.result = subscripts.inputs.pop_back_val();
  llvm::sort(subscripts.indexed);
  return subscripts;
}

std::string Subscripts::str() const {
  auto word = [&](const List &axes) {
    std::string letters;
    for (unsigned axis : axes)
      letters += static_cast<char>((llvm::is_contained(indexed, axis) ? 'I' : 'i') + axis);
    return letters;
  };
  return llvm::join(llvm::map_range(inputs, word), ",") + "->" + word(result);
}

} // namespace winnow::ir
