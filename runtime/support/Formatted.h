// `std::format`, with its machinery compiled once and not in every file.
#ifndef WINNOW_RUNTIME_SUPPORT_FORMATTED_H
#define WINNOW_RUNTIME_SUPPORT_FORMATTED_H

#include <format>
#include <string>

namespace winnow::runtime {

std::string formatArguments(std::string_view format, std::format_args arguments);

template <typename... Arguments>
std::string formatted(std::format_string<Arguments...> format, Arguments &&...arguments) {
  return formatArguments(format.get(), std::make_format_args(arguments...));
}

} // namespace winnow::runtime

#endif
