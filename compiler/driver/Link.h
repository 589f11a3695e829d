// From object code to an executable or a shared library, with no other tool installed.
#ifndef WINNOW_COMPILER_DRIVER_LINK_H
#define WINNOW_COMPILER_DRIVER_LINK_H

#include "compiler/driver/Installation.h"

#include <span>
#include <string>

namespace winnow::driver {

/// The bytes of an executable that holds `objects` and the runtime, and needs only glibc
/// until it loads a module, which it looks for in `installation`.
std::string linkExecutable(std::span<const std::string> objects, const Installation &installation);

/// The bytes of a shared library that holds `objects` and the core runtime, and needs only glibc.
std::string linkSharedLibrary(std::span<const std::string> objects,
                              const Installation &installation);

} // namespace winnow::driver

#endif
