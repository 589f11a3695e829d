#include "runtime/modules/Patterns.h"

#include <re2/re2.h>

namespace winnow::runtime {
namespace {

class Re2Pattern : public Pattern {
public:
  explicit Re2Pattern(std::string_view expression) : compiled(expression, RE2::Quiet) {}

  [[nodiscard]] std::string_view error() const noexcept override { return compiled.error(); }
  [[nodiscard]] bool isIn(std::string_view text) const noexcept override {
    return compiled.Match(text, 0, text.size(), RE2::UNANCHORED, nullptr, 0);
  }

private:
  RE2 compiled;
};

Pattern *compile(std::string_view expression) noexcept try {
  return new Re2Pattern(expression);
} catch (const std::bad_alloc &) {
  return nullptr;
}

} // namespace

const PatternModule winnow_patterns{compile};

} // namespace winnow::runtime
