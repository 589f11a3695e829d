// The interface of the module that wraps RE2.
#ifndef WINNOW_RUNTIME_MODULES_PATTERNS_H
#define WINNOW_RUNTIME_MODULES_PATTERNS_H

#include <string_view>

namespace winnow::runtime {

class Pattern {
public:
  virtual ~Pattern() = default;

  /// Empty if the expression is valid.
  [[nodiscard]] virtual std::string_view error() const noexcept = 0;
  [[nodiscard]] virtual bool isIn(std::string_view text) const noexcept = 0;
};

struct PatternModule {
  /// The caller owns the result, which is null if memory runs out.
  Pattern *(*compile)(std::string_view expression) noexcept;
};

extern "C" [[gnu::visibility("default")]] const PatternModule winnow_patterns;

} // namespace winnow::runtime

#endif
