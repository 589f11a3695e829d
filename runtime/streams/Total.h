// The sum of one array over the parts of a stream, in every process.
#ifndef WINNOW_RUNTIME_STREAMS_TOTAL_H
#define WINNOW_RUNTIME_STREAMS_TOTAL_H

#include "runtime/core/Tensor.h"

#include <vector>

namespace winnow::runtime {

/// It adds in f64, which is exact for whole numbers.
class Total {
public:
  void add(const Tensor &array);
  /// Adds the sums of the other processes, and gives the result the type of the arrays.
  void finish(WinnowContext &context, Tensor &result);

private:
  void requireShape(const std::vector<std::size_t> &other) const;

  bool isEmpty = true;
  WinnowType type = WINNOW_F64;
  std::vector<std::size_t> shape;
  std::vector<double> sums;
};

} // namespace winnow::runtime

#endif
