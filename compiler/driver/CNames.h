// Names from a spec, made fit for C and C++.
#ifndef WINNOW_COMPILER_DRIVER_CNAMES_H
#define WINNOW_COMPILER_DRIVER_CNAMES_H

#include <set>
#include <string>
#include <string_view>

namespace winnow::driver {

/// `my-loss` gives `my_loss`, as CMake's MAKE_C_IDENTIFIER does.
std::string toIdentifier(std::string_view text);

/// Hands out the names of one scope of a generated header.
class NameScope {
public:
  /// Adds underscores to `identifier` until it is new, and no keyword, common macro or type.
  std::string declare(std::string identifier);

private:
  std::set<std::string> declared;
};

} // namespace winnow::driver

#endif
