// Modules are shared objects that wrap a large library. A program loads one when it first needs it.
//
// A module has a C++ library of its own, so only views, plain structs and virtual calls pass
// between it and the program, and no exception does.
#ifndef WINNOW_RUNTIME_MODULES_LOAD_H
#define WINNOW_RUNTIME_MODULES_LOAD_H

#include <string_view>

namespace winnow::runtime {

/// Part of a symbol that a program has only if it may load a module.
inline constexpr std::string_view moduleLoader = "findModule";

/// The object `winnow_<name>` in `libwinnow_<name>-<version>.so`, which the dynamic linker looks
/// for in the installation that built the program. `purpose` is for the message if it is missing.
const void *findModule(std::string_view name, std::string_view purpose);

template <typename Module>
const Module &loadModule(std::string_view name, std::string_view purpose) {
  return *static_cast<const Module *>(findModule(name, purpose));
}

} // namespace winnow::runtime

#endif
