// The params of a spec, which are the options of its executable.
#ifndef WINNOW_COMPILER_FRONTEND_PARAMS_H
#define WINNOW_COMPILER_FRONTEND_PARAMS_H

#include "compiler/syntax/Parse.h"

namespace winnow::frontend {

struct Param {
  using Literal = std::variant<std::int32_t, double, bool, std::string>;
  enum class Type : std::uint8_t { Integer, Real, Bool, Text }; ///< In the order of Literal.

  std::string name;
  Type type;
  std::optional<Literal> fallback;
  std::string help;
};

/// Those that the spec and its imports declare, then those of the library that they do not.
std::vector<Param> paramsOf(const Sources &sources);

/// The description of a program that runtime/program/Abi.h asks for.
std::string manifestOf(const Sources &sources);

} // namespace winnow::frontend

#endif
