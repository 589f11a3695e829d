#include "runtime/tables/ClassCoding.h"

#include "runtime/support/Characters.h"
#include "runtime/support/Failure.h"
#include "runtime/support/Format.h"
#include "runtime/tables/Numbers.h"

#include <algorithm>
#include <cmath>

namespace winnow::runtime {
namespace {

/// What all spellings of one label have in common.
std::string keyOf(std::string_view label) {
  if (const std::optional<double> number = parseNumber(label))
    return formatExactly(*number + 0.0);
  std::string key = fold(label);
  std::ranges::replace(key, ' ', '_');
  if (key.size() > 1 && key.ends_with('.'))
    key.pop_back();
  return key;
}

/// The shorter, or else the one in lower case.
std::string plainerOf(std::string_view a, std::string_view b) {
  return std::string(std::pair(b.size(), a) > std::pair(a.size(), b) ? a : b);
}

std::vector<std::string> countFrom(int first, std::size_t count) {
  std::vector<std::string> names(count);
  for (std::string &name : names)
    name = std::to_string(first++);
  return names;
}

} // namespace

ClassCoding::ClassCoding(const TextStore &store, std::span<const TextId> known,
                         std::string_view abstain)
    : abstain(keyOf(abstain)), hasNames(areNames(known)) {
  setNames(store.strings(known));
}

void ClassCoding::setNames(std::vector<std::string> given) {
  names = std::move(given);
  classesByKey.clear();
  for (std::int32_t number = 0; const std::string &name : names)
    if (!classesByKey.emplace(keyOf(name), number++).second)
      fail("a file cannot tell the class {} from another, since letter case does not count",
           formatName(name));
  hasNumbersForNames =
      std::ranges::any_of(names, [](const std::string &name) { return !!parseNumber(name); });
}

bool ClassCoding::abstains(std::string_view label) const {
  const std::string key = keyOf(label);
  if (key == abstain)
    return true;
  return !(hasNames && classesByKey.contains(key)) &&
         (isMissing(key) || key == "abstain" || (key == "-1" && !isZeroAbsent()));
}

std::vector<std::string> ClassCoding::namesOfNumbers(std::vector<double> numbers,
                                                     bool areIndices) const {
  std::ranges::sort(numbers);
  numbers.erase(std::ranges::unique(numbers).begin(), numbers.end());
  const double lowest = numbers.empty() ? 0 : numbers.front();
  const double highest = numbers.empty() ? 0 : numbers.back();
  const auto seen = static_cast<double>(numbers.size());
  const auto stated = static_cast<double>(names.size());

  if (isZeroAbsent() && stated <= 2 && lowest >= -1 && highest <= 1)
    return {"-1", "1"};
  if (stated > 0) {
    const bool countsFromOne = isZeroAbsent() || (!areIndices && lowest == 1 && seen == stated);
    return countFrom(countsFromOne ? 1 : 0, names.size());
  }
  // A few classes between 0 and the highest may have no vote. Other numbers are only names.
  if (!isZeroAbsent() && (areIndices || highest <= 1 || (lowest == 0 && highest < 2 * seen)))
    return countFrom(0, std::max<std::size_t>(2, 1 + static_cast<std::size_t>(highest)));
  std::vector<std::string> spelled(numbers.size());
  std::ranges::transform(numbers, spelled.begin(), formatExactly);
  return spelled;
}

void ClassCoding::learn(std::span<const std::string> labels, bool areIndices,
                        const Locate &locate) {
  if (hasNames)
    return;
  std::vector<double> numbers;
  std::map<std::string, std::string> words; // From each key to one of its spellings.
  std::size_t aNumber = 0;
  std::size_t aWord = 0;
  for (std::size_t position = 0; position < labels.size(); ++position) {
    const std::string &label = labels[position];
    if (abstains(label))
      continue;
    const std::optional<double> number = parseNumber(label);
    if (number && (*number != std::trunc(*number) || (*number < 0 && !isZeroAbsent())))
      fail("{} holds {}, but a class is a name or a whole number from 0 up", locate(position),
           formatName(label));
    (number ? aNumber : aWord) = position;
    if (number) {
      numbers.push_back(*number);
    } else {
      std::string &spelling = words.try_emplace(keyOf(label), trim(label)).first->second;
      spelling = plainerOf(spelling, trim(label));
    }
  }
  if (!numbers.empty() && !words.empty())
    fail("{} holds {}, but other labels are numbers, such as {}; if it means no vote, give it as "
         "`abstain`",
         locate(aWord), formatName(labels[aWord]), formatName(labels[aNumber]));

  std::vector<std::string> found;
  found.reserve(words.size());
  for (const auto &[key, spelling] : words)
    found.push_back(spelling);
  if (words.empty())
    found = namesOfNumbers(numbers, areIndices);
  if (names.empty() ? found.size() < 2 : found.size() != names.size())
    fail("{} holds {}, and the labels name {} of {} classes; name them all, as in `classes ham, "
         "spam`",
         locate(words.empty() ? aNumber : aWord),
         formatName(labels[words.empty() ? aNumber : aWord]), found.size(),
         names.empty() ? "at least 2" : std::to_string(names.size()));
  setNames(std::move(found));
}

std::optional<std::int32_t> ClassCoding::classOf(std::string_view label, bool isSigned) const {
  if (abstains(label))
    return -1;
  if (const auto found = classesByKey.find(keyOf(label)); found != classesByKey.end())
    return found->second;
  // A class with a name can be given by its number too.
  std::optional<double> number = parseNumber(label);
  if (!number || hasNumbersForNames)
    return std::nullopt;
  if (isZeroAbsent())
    number = isSigned ? (*number + 1) / 2 : *number - 1;
  if (*number != std::trunc(*number) || *number < 0 || *number >= static_cast<double>(names.size()))
    return std::nullopt;
  return static_cast<std::int32_t>(*number);
}

std::vector<std::int32_t> ClassCoding::classesOf(std::span<const std::string> labels,
                                                 const Locate &locate) const {
  const bool isSigned = names.size() == 2 && std::ranges::find(labels, "2", keyOf) == labels.end();
  std::vector<std::int32_t> classes;
  for (const std::string &label : labels) {
    const std::optional<std::int32_t> found = classOf(label, isSigned);
    if (!found)
      fail("{} holds {}, which is not a class; the classes are {}", locate(classes.size()),
           formatName(label), formatNames(names));
    classes.push_back(*found);
  }
  return classes;
}

} // namespace winnow::runtime
