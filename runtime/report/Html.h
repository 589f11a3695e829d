// Markup that text cannot break out of: only a literal is taken as it stands.
#ifndef WINNOW_RUNTIME_REPORT_HTML_H
#define WINNOW_RUNTIME_REPORT_HTML_H

#include <initializer_list>
#include <string>
#include <string_view>

namespace winnow::runtime {

class Html {
public:
  struct Literal {
    consteval Literal(const char *markup) : markup(markup) {}
    std::string_view markup;
  };

  Html() = default;
  /// Escaped, for an element's content or a quoted attribute.
  Html(std::string_view text);
  Html(const std::string &text) : Html(std::string_view(text)) {}
  Html(const char *text) : Html(std::string_view(text)) {}
  /// A length or a share, to two decimals.
  Html(double number);
  /// `pattern`, with a piece in place of each `{}`.
  Html(Literal pattern, std::initializer_list<Html> pieces);

  Html &operator+=(const Html &more);
  [[nodiscard]] const std::string &bytes() const { return markup; }

private:
  std::string markup;
};

template <typename... Pieces>
Html html(Html::Literal pattern, const Pieces &...pieces) {
  return Html(pattern, {Html(pieces)...});
}

/// At most `characters` of `text`, of which the last is an ellipsis if any are left out.
std::string abridged(std::string_view text, std::size_t characters);
/// Four significant digits, or a dash for NaN.
std::string shownNumber(double number);
/// With commas between the thousands.
std::string shownCount(std::size_t count);
/// A remark below a picture.
Html footnote(const Html &remark);

} // namespace winnow::runtime

#endif
