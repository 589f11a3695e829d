#include "runtime/program/Metrics.h"

#include "runtime/support/Elements.h"
#include "runtime/support/Failure.h"
#include "runtime/support/Formatted.h"

#include <cmath>

namespace winnow::runtime {
namespace {

constexpr const char *curvesKey = "curves";

void checkName(const std::string &name) {
  if (name == curvesKey)
    fail("a figure cannot be named `{}`: metrics.json keeps the training curves there", name);
}

template <typename T, typename Convert>
Metrics::Json axisToJson(const Tensor &array, const T *first, int axis, Convert convert) {
  if (axis == array.rank())
    return convert(*first);
  Metrics::Json list = Metrics::Json::array();
  for (std::int32_t index = 0; index < array.extent(axis); ++index)
    list.push_back(axisToJson(array, first + index * array.stride(axis), axis + 1, convert));
  return list;
}

} // namespace

Metrics::Json Metrics::toJson(double number) {
  // A count should read back as an integer. The library writes what is not finite as null.
  if (std::abs(number) <= maxElements && number == std::trunc(number))
    return static_cast<std::int32_t>(number);
  return number;
}

Metrics::Json Metrics::toJson(float number) {
  return toJson(std::strtod(formatted("{}", number).c_str(), nullptr));
}

Metrics::Json Metrics::toJson(const Tensor &array) {
  return visitElements(array, [&](const auto *first) {
    return axisToJson(array, first, 0, [](auto number) {
      return toJson(
          static_cast<std::conditional_t<std::is_same_v<decltype(number), float>, float, double>>(
              number));
    });
  });
}

Metrics::Json Metrics::toJson(const Tensor &ids, const TextStore &texts) {
  return axisToJson(ids, ids.data<TextId>(), 0, [&](TextId id) { return texts.string(id); });
}

void Metrics::addFigure(const std::string &name, Json value) {
  checkName(name);
  figures[name] = std::move(value);
}

void Metrics::extendCurve(const std::string &name, Json value) {
  checkName(name);
  const auto [curve, isNew] = openCurves.try_emplace(name, name);
  for (int number = 2; isNew && curves.contains(curve->second); ++number)
    curve->second = formatted("{}_{}", name, number);
  curves[curve->second].push_back(std::move(value));
}

Metrics::Json Metrics::currentCurves() const {
  Json current = Json::object();
  for (const auto &[key, curve] : curves.items())
    for (const auto &[name, openKey] : openCurves)
      if (openKey == key)
        current[name] = curve;
  return current;
}

std::string Metrics::text() const {
  Json all = figures;
  for (const auto &[name, curve] : curves.items())
    all.emplace(name, Json(curve.back())); // Unless a figure of that name was reported.
  if (!curves.empty())
    all[curvesKey] = curves;
  return all.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

} // namespace winnow::runtime
