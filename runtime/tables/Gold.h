// Reads the true labels of some items.
#ifndef WINNOW_RUNTIME_TABLES_GOLD_H
#define WINNOW_RUNTIME_TABLES_GOLD_H

#include "runtime/tables/ClassCoding.h"

namespace winnow::runtime {

/// The class of each item, or -1.
std::vector<std::int32_t> readGold(const char *path, std::span<const TextId> items,
                                   ClassCoding &coding, const TextStore &store);

} // namespace winnow::runtime

#endif
