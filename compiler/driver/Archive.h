// From object code to a static library.
#ifndef WINNOW_COMPILER_DRIVER_ARCHIVE_H
#define WINNOW_COMPILER_DRIVER_ARCHIVE_H

#include "compiler/driver/Installation.h"

#include <span>
#include <string>

namespace winnow::driver {

/// The bytes of an archive that holds `objects` and the core runtime. The runtime's members stay
/// separate, so a program that links several such libraries takes each of them once.
std::string makeArchive(std::string_view name, std::span<const std::string> objects,
                        const Installation &installation);

} // namespace winnow::driver

#endif
