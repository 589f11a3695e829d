#include "runtime/report/Listing.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

namespace winnow::runtime {
namespace {

constexpr std::size_t longestCell = 400;
constexpr std::size_t mostBars = 50;

} // namespace

Listing::Listing(std::size_t total, std::size_t limit)
    : total(total), chosen(std::min(total, limit)), lines(chosen.size()) {
  std::iota(chosen.begin(), chosen.end(), 0);
}

void Listing::orderBy(const Matrix &keys, bool descending) {
  using Rank = std::tuple<bool, double, std::size_t>;
  std::vector<Rank> best; // A heap, with the first to be dropped on top.
  for (std::size_t row = 0; row < total && !chosen.empty(); ++row) {
    const double key = descending ? -keys.at(row, 0) : keys.at(row, 0);
    const Rank rank(std::isnan(key), std::isnan(key) ? 0 : key, row);
    if (best.size() == chosen.size()) {
      if (rank > best.front())
        continue;
      std::ranges::pop_heap(best);
      best.pop_back();
    }
    best.push_back(rank);
    std::ranges::push_heap(best);
  }
  std::ranges::sort_heap(best);
  std::ranges::transform(best, chosen.begin(), [](const Rank &rank) { return std::get<2>(rank); });
}

void Listing::add(std::string_view heading, const char *kind,
                  const std::function<Html(std::size_t)> &cell) {
  std::string words(heading);
  std::ranges::replace(words, '_', ' ');
  headings += html("<th class='{}'>{}</th>", kind, words);
  for (std::size_t line = 0; line < chosen.size(); ++line)
    lines[line] += html("<td class='{}'>{}</td>", kind, cell(chosen[line]));
}

void Listing::addTexts(std::string_view heading, const Names &cells) {
  add(heading, "text", [&](std::size_t row) { return Html(abridged(cells(row), longestCell)); });
}

void Listing::addNumbers(std::string_view heading, const Matrix &cells) {
  add(heading, "number", [&](std::size_t row) { return Html(shownNumber(cells.at(row, 0))); });
}

void Listing::addReals(std::string_view heading, const Matrix &cells, bool alwaysHasBars) {
  const auto isMissing = [&](std::size_t row) { return std::isnan(cells.at(row, 0)); };
  if (!alwaysHasBars && !chosen.empty() && std::ranges::all_of(chosen, isMissing))
    return;
  double low = 0;
  double high = 0;
  for (const std::size_t row : chosen)
    if (const double value = cells.at(row, 0); std::isfinite(value)) {
      low = std::min(low, value);
      high = std::max(high, value);
    }
  if (low == 0 && high <= 1)
    high = 1;
  else if (!alwaysHasBars)
    return addNumbers(heading, cells);

  const auto percent = [&](double value) { return 100 * ((value - low) / (high - low)); };
  add(heading, "share", [&](std::size_t row) {
    const double value = cells.at(row, 0);
    const double end = std::isfinite(value) ? value : 0;
    return html("<span class='track'><i class='{}' style='left:{}%;width:{}%'></i></span>"
                "<span class='value'>{}</span>",
                end < 0 ? "negative" : "positive", percent(std::min(end, 0.0)),
                std::abs(percent(end) - percent(0)), shownNumber(value));
  });
}

Html Listing::table() const {
  Html body;
  for (const Html &line : lines)
    body += html("<tr>{}</tr>\n", line);
  Html table = html("<div class='scroll'><table><thead><tr>{}</tr></thead>\n"
                    "<tbody>{}</tbody></table></div>",
                    headings, body);
  if (chosen.size() < total)
    table += footnote(html("{} of {} rows.", shownCount(chosen.size()), shownCount(total)));
  return table;
}

Html barChart(const Matrix &values, const Names &names) {
  Listing listing(values.rows, mostBars);
  listing.addTexts("", [&](std::size_t row) { return abridged(names(row), longestName); });
  listing.addReals("", values, /*alwaysHasBars=*/true);
  return html("<div class='bars'>{}</div>", listing.table());
}

} // namespace winnow::runtime
