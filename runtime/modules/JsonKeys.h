// Arrow gives every object of JSON Lines a cell for each key that any of them has.
#ifndef WINNOW_RUNTIME_MODULES_JSONKEYS_H
#define WINNOW_RUNTIME_MODULES_JSONKEYS_H

#include <string_view>

namespace winnow::runtime {

/// Whether the cells would be many, and out of all proportion to those that the text gives.
bool hasScatteredKeys(std::string_view json);

} // namespace winnow::runtime

#endif
