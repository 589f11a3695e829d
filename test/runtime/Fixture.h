// Stands in for generated code: a call that has been entered, and has slots to work with.
#ifndef WINNOW_TEST_RUNTIME_FIXTURE_H
#define WINNOW_TEST_RUNTIME_FIXTURE_H

#include "runtime/core/Tensor.h"
#include "winnow/winnow.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <random>
#include <string>
#include <vector>

namespace winnow::runtime {

using testing::ElementsAre;
using testing::HasSubstr;

inline constexpr float notANumber = std::numeric_limits<float>::quiet_NaN();
inline constexpr double infinity = std::numeric_limits<double>::infinity();

inline std::mt19937 seeded(unsigned seed) { return std::mt19937(seed); }

template <typename T>
std::vector<T> contents(const Tensor *tensor) {
  return {tensor->data<T>(), tensor->data<T>() + tensor->size()};
}

inline std::vector<std::int32_t> shapeOf(const Tensor *tensor) {
  return {tensor->shape().begin(), tensor->shape().end()};
}

class Call {
public:
  explicit Call(const WinnowThreadPool *pool = nullptr) : owner(pool) { enter(); }

  void enter() { owner.check(winnow_enter(owner.get(), this, 4, &context, &slots)); }

  WinnowStatus resize(int slot, WinnowType type, const std::vector<std::int32_t> &shape) {
    return winnow_resize(context, slots[slot], type, static_cast<int>(shape.size()), shape.data());
  }

  /// Fills a slot, as a vector unless a shape is given.
  template <typename T>
  Tensor *fill(int slot, const std::vector<T> &values, std::vector<std::int32_t> shape = {}) {
    if (shape.empty())
      shape = {static_cast<std::int32_t>(values.size())};
    owner.check(resize(slot, Array(values.data(), {}).get()->type, shape));
    std::ranges::copy(values, slots[slot]->data<T>());
    return slots[slot];
  }

  /// The message that came with `status`, which should be `expected`.
  std::string failure(WinnowStatus status, WinnowStatus expected) const {
    EXPECT_EQ(status, expected);
    return winnow_context_error(context);
  }

  Context owner;
  WinnowContext *context = nullptr;
  Tensor **slots = nullptr;
};

class CallTest : public testing::Test, public Call {};

/// A caller's pool that runs tasks one after another, last first.
inline WinnowThreadPool backwardsPool(int &runs) {
  const auto run = [](void *counter, int count, void (*task)(void *, int), void *closure) {
    ++*static_cast<int *>(counter);
    while (count-- > 0)
      task(closure, count);
  };
  return {run, &runs, 3};
}

} // namespace winnow::runtime

#define ASSERT_OK(call) ASSERT_EQ(call, WINNOW_OK) << winnow_context_error(context)

#endif
