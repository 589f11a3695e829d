#include "runtime/program/Page.h"

#include "runtime/program/Metrics.h"
#include "runtime/program/Options.h"
#include "runtime/report/Style.h"

#include <algorithm>
#include <cmath>

namespace winnow::runtime {
namespace {

using Json = Metrics::Json;

constexpr std::size_t longestText = 400;
constexpr std::size_t longestTile = 24;

std::string titleOf(std::string name) {
  std::ranges::replace(name, '_', ' ');
  return name;
}

/// How deep the lists go, and the first thing in them that is no list.
std::pair<int, const Json &> innermost(const Json &value, int rank = 0) {
  return value.is_array() && !value.empty() ? innermost(value.front(), rank + 1)
                                            : std::pair<int, const Json &>(rank, value);
}

/// A list of numbers, or of such lists. Whatever else is in it counts as NaN.
Matrix matrixOf(const Json &list) {
  const bool isNested = !list.empty() && list.front().is_array();
  return {list.size(), isNested ? list.front().size() : 1,
          [&list](std::size_t row, std::size_t column) {
            const Json &line = list[row];
            const Json &cell = line.is_array() && column < line.size() ? line[column] : line;
            return cell.is_number() ? cell.get<double>() : NAN;
          }};
}

std::string textOf(const Json &value) {
  if (value.is_number())
    return shownNumber(value.get<double>());
  return abridged(value.is_string() ? value.get<std::string>()
                                    : value.dump(-1, ' ', false, Json::error_handler_t::replace),
                  longestText);
}

Html plainView(const Json &array) {
  const auto [rank, first] = innermost(array);
  if (!first.is_number() || rank > 2)
    return html("<p class='text'>{}</p>", textOf(array));
  return rank == 1 ? barChart(matrixOf(array), numeral) : heatMap(matrixOf(array), {}, {});
}

Page::View curveView(const std::string &name, const Json &curve) {
  const auto [rank, first] = innermost(curve);
  if (!first.is_number() || rank > 2)
    return {name, "After the last epoch.", plainView(curve.back())};
  const Matrix epochs{curve.size(), 1,
                      [](std::size_t epoch, std::size_t) { return static_cast<double>(epoch); }};
  return {name, rank == 1 ? "Ends at " + textOf(curve.back()) : "",
          lineChart(epochs, matrixOf(curve), "epoch", numeral)};
}

Html card(const Page::View &view) {
  return html("<figure class='{}' id='{}'><figcaption><h3>{}</h3><p>{}</p></figcaption>\n"
              "{}</figure>\n",
              view.isWide ? "wide" : "narrow", view.name, titleOf(view.name), view.caption,
              view.content);
}

Html section(const char *title, const char *kind, const Html &content) {
  return content.bytes().empty()
             ? Html()
             : html("<section><h2>{}</h2><div class='{}'>\n{}</div></section>\n", title, kind,
                    content);
}

Html optionList(const Options &options) {
  Html lines;
  for (const auto &[name, value] : options.all()) {
    std::string flag = name;
    std::ranges::replace(flag, '_', '-');
    const auto *text = std::get_if<std::string>(&value);
    const std::string given =
        text ? abridged(*text, longestText)
             : std::visit([](const auto &held) { return Json(held).dump(); }, value);
    // Without `out`, equal runs give equal pages wherever they are written.
    if (name != "out" && !given.empty())
      lines += html("<div><dt>--{}</dt><dd>{}</dd></div>\n", flag, given);
  }
  return lines.bytes().empty() ? Html() : html("<dl>{}</dl>", lines);
}

} // namespace

void Page::show(View view) {
  const auto earlier = std::ranges::find(views, view.name, &View::name);
  (earlier == views.end() ? views.emplace_back() : *earlier) = std::move(view);
}

std::string Page::text(const Options &options, const Metrics &metrics) const {
  const auto hasView = [&](const std::string &name) {
    return std::ranges::find(views, name, &View::name) != views.end();
  };
  Html tiles;
  Html curves;
  Html pictures;
  Html tables;
  for (const auto &[name, figure] : metrics.allFigures().items()) {
    if (!figure.is_array() && textOf(figure).size() <= longestTile)
      tiles += html("<p><span>{}</span><b>{}</b></p>\n", titleOf(name), textOf(figure));
    else if (!hasView(name))
      pictures += card({name, "", plainView(figure)});
  }
  for (const auto &[name, curve] : metrics.allCurves().items())
    if (!hasView(name))
      curves += card(curveView(name, curve));
  for (const View &view : views)
    (view.isWide ? tables : pictures) += card(view);
  pictures += tables;

  const std::string &about = options.description();
  return html("<!doctype html>\n<html lang='en'><head><meta charset='utf-8'>\n"
              "<meta http-equiv='Content-Security-Policy' "
              "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
              "<meta name='viewport' content='width=device-width, initial-scale=1'>\n"
              "<title>{}</title>\n<style>{}</style></head>\n"
              "<body><header><h1>{}</h1><p>{}</p></header>\n<main>{}{}{}{}</main>\n"
              "<footer>Made by Winnow " WINNOW_VERSION "</footer></body></html>\n",
              options.programName(), html(pageStyle), options.programName(),
              about.substr(0, about.find("\n\n")), section("Figures", "tiles", tiles),
              section("Training", "cards curves", curves), section("Results", "cards", pictures),
              section("Options", "options", optionList(options)))
      .bytes();
}

} // namespace winnow::runtime
