#include "runtime/streams/Total.h"

#include "runtime/modules/Cluster.h"
#include "runtime/support/Elements.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace winnow::runtime {

using Json = nlohmann::json;

void Total::requireShape(const std::vector<std::size_t> &other) const {
  if (other != shape)
    fail("arrays of the shapes {} and {} cannot be added up over the parts of a stream",
         Json(shape).dump(), Json(other).dump());
}

void Total::add(const Tensor &array) {
  const std::vector<std::size_t> given(array.shape().begin(), array.shape().end());
  if (std::exchange(isEmpty, false)) {
    type = array.type();
    shape = given;
    sums.resize(array.size());
  }
  requireShape(given);
  visitElements(array, [&](const auto *first) {
    std::transform(sums.begin(), sums.end(), first, sums.begin(), std::plus());
  });
}

void Total::finish(WinnowContext &context, Tensor &result) {
  // Only the first process is sure to have had a part.
  const Json first = Json::parse(cluster().broadcast(Json{type, shape, sums.size()}.dump(), 0));
  if (isEmpty) {
    first[0].get_to(type);
    first[1].get_to(shape);
    sums.resize(first[2]);
  }
  requireShape(first[1]);
  cluster().sum(sums);

  if (type == WINNOW_F64) {
    std::ranges::copy(sums, resize<double>(context, result, shape).begin());
  } else if (type == WINNOW_F32) {
    std::ranges::copy(sums, resize<float>(context, result, shape).begin());
  } else {
    if (std::ranges::any_of(sums, [](double sum) { return std::abs(sum) > maxElements; }))
      fail("a sum of whole numbers over a stream is beyond the limit of {}", maxElements);
    std::ranges::copy(sums, resize(context, result, shape).begin());
  }
}

} // namespace winnow::runtime
