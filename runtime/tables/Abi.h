// What executables call for tables, votes and the files of graphs. The standard library describes
// each function, and core/Abi.h the conventions.
#ifndef WINNOW_RUNTIME_TABLES_ABI_H
#define WINNOW_RUNTIME_TABLES_ABI_H

#include "runtime/text/Abi.h"

namespace winnow::runtime {
extern "C" {

WinnowStatus winnow_read_columns(WinnowContext *, const char *path, const Tensor *names,
                                 TextId *first, std::int32_t *rows);
WinnowStatus winnow_cell_numbers(WinnowContext *, const Tensor *cells, Tensor *numbers);
WinnowStatus winnow_cell_classes(WinnowContext *, const Tensor *cells, const Tensor *classNames,
                                 const char *abstain, Tensor *classes);

WinnowStatus winnow_read_vote_file(WinnowContext *, const char *path, const char *abstain,
                                   const Tensor *knownSources, const Tensor *knownClasses,
                                   Tensor *wide, Tensor *item, Tensor *source, Tensor *label,
                                   Tensor *itemNames, Tensor *sourceNames, Tensor *classNames);
WinnowStatus winnow_read_gold_file(WinnowContext *, const char *path, const char *abstain,
                                   const Tensor *itemNames, const Tensor *classNames, Tensor *gold);

WinnowStatus winnow_read_ballot_list(WinnowContext *, const char *path, Tensor *item,
                                     Tensor *source, Tensor *values, Tensor *itemNames,
                                     Tensor *sourceNames);
WinnowStatus winnow_read_real_grid(WinnowContext *, const char *path, Tensor *grid,
                                   Tensor *itemNames, Tensor *sourceNames);
WinnowStatus winnow_read_whole_grid(WinnowContext *, const char *path, Tensor *grid,
                                    Tensor *itemNames, Tensor *sourceNames);
WinnowStatus winnow_read_true_values(WinnowContext *, const char *path, const Tensor *itemNames,
                                     std::int32_t width, Tensor *values);
WinnowStatus winnow_read_conllu(WinnowContext *, const char *path, const Tensor *knownWords,
                                Tensor *heads, Tensor *offsets, Tensor *words, Tensor *sourceNames);

WinnowStatus winnow_find_names(WinnowContext *, const Tensor *texts, const Tensor *names,
                               Tensor *positions);
WinnowStatus winnow_read_edge_file(WinnowContext *, const char *path, const Tensor *knownNames,
                                   Tensor *src, Tensor *dst, Tensor *weight, Tensor *names);
WinnowStatus winnow_read_distance_file(WinnowContext *, const char *path, Tensor *distances,
                                       Tensor *names);
WinnowStatus winnow_read_triple_files(WinnowContext *, const Tensor *paths, Tensor *triples,
                                      Tensor *counts, Tensor *entities, Tensor *relations);
}
} // namespace winnow::runtime

#endif
