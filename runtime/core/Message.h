// The text of an error, built without allocating.
#ifndef WINNOW_RUNTIME_CORE_MESSAGE_H
#define WINNOW_RUNTIME_CORE_MESSAGE_H

#include "winnow/winnow.h"

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>

namespace winnow::runtime {

/// A sentence put together piece by piece. What does not fit is dropped.
class Message {
public:
  void append(const char *piece);
  void append(double number);
  void append(std::integral auto number) { appendInteger(static_cast<std::int64_t>(number)); }
  /// As the language spells it: `f32`.
  void append(WinnowType type);
  /// As a place: `the CPU`.
  void append(WinnowDevice device);
  /// A shape: `[128, 10]`.
  template <std::integral T>
  void append(std::span<const T> shape) {
    append("[");
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      append(axis == 0 ? "" : ", ");
      append(shape[axis]);
    }
    append("]");
  }

  /// Keeps the text readable, but lets the next piece start a new one.
  void finish() { length = 0; }
  void clear() {
    finish();
    characters[0] = '\0';
  }

  [[nodiscard]] const char *text() const { return characters.data(); }

private:
  void appendInteger(std::int64_t number);

  std::size_t length = 0;
  std::array<char, 4096> characters{};
};

} // namespace winnow::runtime

#endif
