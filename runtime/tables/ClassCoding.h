// Which class each label stands for. Labels are names or numbers, however they are spelled.
#ifndef WINNOW_RUNTIME_TABLES_CLASSCODING_H
#define WINNOW_RUNTIME_TABLES_CLASSCODING_H

#include "runtime/support/TextStore.h"

#include <map>
#include <optional>

namespace winnow::runtime {

class ClassCoding {
public:
  /// Says where the label at a position of a list first appears.
  using Locate = std::function<std::string(std::size_t)>;

  /// `known` is empty, or the classes' names, or numerals if only their count is known. `abstain`
  /// is empty, or one more label for no vote. If it is 0, then -1 is a class like any other.
  ClassCoding(const TextStore &store, std::span<const TextId> known, std::string_view abstain);

  [[nodiscard]] bool abstains(std::string_view label) const;
  [[nodiscard]] const std::string &declaredAbstention() const { return abstain; }
  [[nodiscard]] const std::vector<std::string> &classNames() const { return names; }

  /// Takes from `labels` what is not yet known of the classes. The order of the labels plays no
  /// part. If they `areIndices`, the classes count from 0 even if none is 0.
  void learn(std::span<const std::string> labels, bool areIndices, const Locate &locate);
  /// The class of each label, or -1.
  [[nodiscard]] std::vector<std::int32_t> classesOf(std::span<const std::string> labels,
                                                    const Locate &locate) const;

private:
  void setNames(std::vector<std::string> given);
  [[nodiscard]] bool isZeroAbsent() const { return abstain == "0"; }
  [[nodiscard]] std::vector<std::string> namesOfNumbers(std::vector<double> numbers,
                                                        bool areIndices) const;
  [[nodiscard]] std::optional<std::int32_t> classOf(std::string_view label, bool isSigned) const;

  std::string abstain;
  std::vector<std::string> names;
  std::map<std::string, std::int32_t> classesByKey;
  bool hasNames;
  bool hasNumbersForNames = false;
};

} // namespace winnow::runtime

#endif
