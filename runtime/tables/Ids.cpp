#include "runtime/tables/Ids.h"

#include "runtime/support/Characters.h"
#include "runtime/support/Failure.h"
#include "runtime/support/Format.h"

#include <algorithm>

namespace winnow::runtime {
namespace {

/// An id of digits as a spreadsheet saves it. Other ids are unchanged.
std::string_view withoutLeadingZeros(std::string_view id) {
  if (!id.starts_with('0') || id.find_first_not_of("0123456789") != std::string_view::npos)
    return id;
  return id.substr(std::min(id.find_first_not_of('0'), id.size() - 1));
}

/// Whole numbers come first, by their value, and then other ids by their bytes.
auto orderOf(std::string_view id) {
  const bool isNumber =
      std::ranges::all_of(id, [](char byte) { return byte >= '0' && byte <= '9'; });
  const std::string_view digits = isNumber ? withoutLeadingZeros(id) : "";
  return std::tuple(!isNumber, digits.size(), digits, id);
}

} // namespace

void Ids::append(const Table &table, std::size_t column) {
  const std::size_t first = numbers.size();
  numbers.reserve(first + table.rowCount());
  for (const std::string_view cell : table.read(column)) {
    const std::string_view id = trim(cell);
    if (id.empty())
      fail("{} is empty, but it must hold an id", table.placeOf(numbers.size() - first, column));
    numbers.push_back(distinct.add(id));
  }
}

std::vector<std::string_view> Ids::sort() {
  std::vector<std::pair<decltype(orderOf("")), std::size_t>> order;
  for (const std::string_view id : distinct.texts())
    order.emplace_back(orderOf(id), order.size());
  if (!std::ranges::is_sorted(order))
    std::ranges::sort(order);
  std::vector<std::string_view> sorted;
  std::vector<std::int32_t> places(order.size());
  for (const auto &[key, number] : order) {
    places[number] = static_cast<std::int32_t>(sorted.size());
    sorted.push_back(distinct.texts()[number]);
  }
  renumber(places);
  return sorted;
}

void Ids::renumber(std::span<const std::int32_t> places) {
  for (std::int32_t &number : numbers)
    number = places[number];
}

std::vector<TextId> numerals(std::size_t count, std::size_t first) {
  std::vector<TextId> ids(count);
  for (std::size_t number = 0; number < count; ++number)
    ids[number] = TextStore::numeral(first + number);
  return ids;
}

std::vector<std::int32_t> findNames(const TextStore &store, std::span<const TextId> texts,
                                    std::span<const TextId> names) {
  const std::vector<std::string> known = store.strings(names);
  Dictionary dictionary;
  for (std::int32_t position = 0; const std::string &name : known)
    if (dictionary.add(trim(name)) != position++)
      fail("the name {} comes more than once", formatName(name));

  std::vector<std::int32_t> positions;
  TextStore::Digits digits;
  for (const TextId text : texts) {
    const std::string_view name = trim(store.view(text, digits));
    const std::optional<std::int32_t> position = dictionary.find(name);
    if (!position)
      fail("{} holds {}, which is not among the {} names {}", store.placeOf(text), formatName(name),
           known.size(), formatNames(known));
    positions.push_back(*position);
  }
  return positions;
}

void requireRowForEachItem(std::size_t rows, std::size_t items, const char *path) {
  if (rows != items)
    fail("{}: there are {} labels for {} items; to label only some, add a column `item`", path,
         rows, items);
}

std::vector<std::int32_t> byItem(const Table &table, std::size_t column,
                                 std::span<const std::int32_t> values,
                                 std::span<const std::string> items) {
  Dictionary shortened;
  for (const std::string &item : items)
    shortened.add(withoutLeadingZeros(item));
  const bool zerosCount = shortened.texts().size() < items.size();
  const auto keyOf = [&](std::string_view id) { return zerosCount ? id : withoutLeadingZeros(id); };

  Dictionary ids;
  std::vector<std::int32_t> known;
  for (std::size_t row = 0; const std::string_view id : table.read(column)) {
    const std::size_t number = ids.add(keyOf(trim(id)));
    known.resize(ids.texts().size(), -1);
    if (known[number] >= 0 && values[row] >= 0 && known[number] != values[row])
      fail("{} gives the item {} a second, different label", table.placeOf(row, column),
           formatName(id));
    known[number] = std::max(known[number], values[row++]);
  }

  std::vector<std::int32_t> matched;
  bool sharesItems = items.empty();
  for (const std::string &item : items) {
    const std::optional<std::int32_t> number = ids.find(keyOf(item));
    matched.push_back(number ? known[*number] : -1);
    sharesItems |= number.has_value();
  }
  if (!sharesItems)
    fail("{}: none of its items, such as {}, is among those to be labelled, such as {}",
         table.path(), formatName(ids.texts().front()), formatName(items.front()));
  return matched;
}

} // namespace winnow::runtime
