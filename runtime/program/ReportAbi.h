// What compiler/std/report.wn calls. See core/Abi.h for conventions.
//
// Numbers may be of any type. A vector of names is either empty, for numerals, or has one for each
// position. The library has checked the shapes.
#ifndef WINNOW_RUNTIME_PROGRAM_REPORTABI_H
#define WINNOW_RUNTIME_PROGRAM_REPORTABI_H

#include "runtime/core/Abi.h"

namespace winnow::runtime {
extern "C" {

WinnowStatus winnow_show_bars(WinnowContext *, const char *name, const char *caption,
                              const Tensor *values, const Tensor *names);
WinnowStatus winnow_show_lines(WinnowContext *, const char *name, const char *caption,
                               const Tensor *x, const Tensor *y, const char *xTitle,
                               const Tensor *names);
WinnowStatus winnow_show_heat_map(WinnowContext *, const char *name, const char *caption,
                                  const Tensor *values, const char *rowTitle, const Tensor *rows,
                                  const char *columnTitle, const Tensor *columns);
/// Uses the first `dimensions` columns of `points`. With none, it shows nothing.
WinnowStatus winnow_show_disk(WinnowContext *, const char *name, const char *caption,
                              const Tensor *points, std::int32_t dimensions, const Tensor *names,
                              const Tensor *src, const Tensor *dst);

/// A listing is begun, perhaps ordered, given its columns, and then shown.
WinnowStatus winnow_begin_listing(WinnowContext *, std::int32_t rows, std::int32_t limit);
WinnowStatus winnow_order_listing(WinnowContext *, const Tensor *keys, std::int32_t descending);
WinnowStatus winnow_list_numbers(WinnowContext *, const char *heading, const Tensor *numbers);
WinnowStatus winnow_list_texts(WinnowContext *, const char *heading, const Tensor *texts);
WinnowStatus winnow_show_listing(WinnowContext *, const char *name, const char *caption);
}
} // namespace winnow::runtime

#endif
