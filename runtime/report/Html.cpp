#include "runtime/report/Html.h"

#include "runtime/support/Characters.h"
#include "runtime/support/Format.h"

#include <array>
#include <charconv>
#include <cmath>

namespace winnow::runtime {

Html::Html(std::string_view text) {
  for (const char byte : text) {
    const bool isControl = byte >= 0 && byte < ' ' && !isSpace(static_cast<char32_t>(byte));
    if (std::string_view("&<>\"'").find(byte) != std::string_view::npos)
      markup += "&#" + std::to_string(byte) + ';';
    else if (isControl)
      markup += "\uFFFD";
    else
      markup += byte;
  }
}

Html::Html(double number) {
  std::array<char, 32> digits{};
  markup.assign(digits.data(),
                std::to_chars(digits.begin(), digits.end(), std::round(number * 100) / 100).ptr);
}

Html::Html(Literal pattern, std::initializer_list<Html> pieces) {
  std::string_view rest = pattern.markup;
  for (const Html &piece : pieces) {
    const std::size_t gap = rest.find("{}");
    markup.append(rest.substr(0, gap)).append(piece.markup);
    rest.remove_prefix(gap + 2);
  }
  markup += rest;
}

Html &Html::operator+=(const Html &more) {
  markup += more.markup;
  return *this;
}

std::string abridged(std::string_view text, std::size_t characters) {
  std::string_view rest = text;
  for (std::size_t taken = 1; taken < characters && !rest.empty(); ++taken)
    takeCharacter(rest);
  const std::string_view kept = text.substr(0, text.size() - rest.size());
  if (!rest.empty())
    takeCharacter(rest);
  return rest.empty() ? std::string(text) : std::string(kept) + "…";
}

std::string shownNumber(double number) {
  if (std::isnan(number))
    return "–";
  return formatRounded(std::abs(number) >= 1e4 ? std::round(number) : number, 4);
}

std::string shownCount(std::size_t count) {
  std::string digits = std::to_string(count);
  for (std::size_t end = digits.size(); end > 3; end -= 3)
    digits.insert(end - 3, ",");
  return digits;
}

Html footnote(const Html &remark) { return html("<p class='note'>{}</p>", remark); }

} // namespace winnow::runtime
