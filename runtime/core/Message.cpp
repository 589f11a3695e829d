#include "runtime/core/Message.h"

#include "runtime/core/Context.h"

#include <algorithm>
#include <cinttypes>
#include <cmath>
#include <cstdio>
#include <cstring>

namespace winnow::runtime {

using Digits = std::array<char, 32>;

void Message::append(const char *piece) {
  const std::size_t count = std::min(std::strlen(piece), characters.size() - 1 - length);
  std::copy_n(piece, count, &characters[length]);
  length += count;
  characters[length] = '\0';
}

void Message::appendInteger(std::int64_t number) {
  Digits digits{};
  std::snprintf(digits.data(), digits.size(), "%" PRId64, number);
  append(digits.data());
}

void Message::append(double number) {
  if (std::isnan(number)) {
    append("NaN");
  } else if (std::abs(number) < 1e15 && number == std::trunc(number)) {
    appendInteger(static_cast<std::int64_t>(number)); // A row number keeps all its digits.
  } else {
    Digits digits{};
    std::snprintf(digits.data(), digits.size(), "%g", number);
    append(digits.data());
  }
}

void Message::append(WinnowType type) {
  static constexpr std::array names{"bool", "i32", "f32", "f64", "i64", "f16", "bf16"};
  const auto index = static_cast<std::size_t>(type);
  append(index < names.size() ? names[index] : "an unknown type");
}

void Message::append(WinnowDevice device) {
  static constexpr std::array names{"the CPU", "a CUDA device", "an OpenCL device"};
  const auto index = static_cast<std::size_t>(device);
  append(index < names.size() ? names[index] : "an unknown device");
}

WinnowStatus winnow_say_text(WinnowContext *context, const char *text) {
  context->message.append(text);
  return WINNOW_OK;
}

WinnowStatus winnow_say_number(WinnowContext *context, double number) {
  context->message.append(number);
  return WINNOW_OK;
}

WinnowStatus winnow_raise(WinnowContext *context, WinnowStatus status) {
  context->message.finish();
  return status;
}

} // namespace winnow::runtime
