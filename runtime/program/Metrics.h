// The figures that a program reports, as they go into metrics.json.
#ifndef WINNOW_RUNTIME_PROGRAM_METRICS_H
#define WINNOW_RUNTIME_PROGRAM_METRICS_H

#include "runtime/core/Abi.h"
#include "runtime/support/TextStore.h"

#include <nlohmann/json.hpp>

#include <map>
#include <string>

namespace winnow::runtime {

class Metrics {
public:
  using Json = nlohmann::ordered_json;

  static Json toJson(double number);
  /// With only the digits that an f32 has.
  static Json toJson(float number);
  static Json toJson(const Tensor &array);
  static Json toJson(const Tensor &ids, const TextStore &texts);

  void addFigure(const std::string &name, Json value);
  void extendCurve(const std::string &name, Json value);
  /// Ends the current curves. If `loss` is extended again, that starts the curve `loss_2`.
  void closeCurves() { openCurves.clear(); }
  /// Those that have not ended, in order, under the names that they were reported by.
  [[nodiscard]] Json currentCurves() const;

  [[nodiscard]] const Json &allFigures() const { return figures; }
  [[nodiscard]] const Json &allCurves() const { return curves; }
  [[nodiscard]] bool empty() const { return figures.empty() && curves.empty(); }
  [[nodiscard]] std::string text() const;

private:
  Json figures = Json::object();
  Json curves = Json::object();
  std::map<std::string, std::string> openCurves; ///< From reported names to keys of `curves`.
};

} // namespace winnow::runtime

#endif
