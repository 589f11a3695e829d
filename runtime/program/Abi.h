// What only executables call: options, files, progress and reports. See core/Abi.h for conventions.
#ifndef WINNOW_RUNTIME_PROGRAM_ABI_H
#define WINNOW_RUNTIME_PROGRAM_ABI_H

#include "runtime/core/Abi.h"

namespace winnow::runtime {
extern "C" {

/// Defined by generated code. The manifest is JSON: {"name", "help", "params": [{"name", "type"
/// ("i32", "f64", "bool" or "text"), "help", "default" (absent if the option is required)}]}.
/// It always has the params `out` and `seed`.
extern const char winnow_manifest[];
WinnowStatus winnow_main(WinnowContext *);

WinnowStatus winnow_param_i32(WinnowContext *, const char *name, std::int32_t *value); // or bool
WinnowStatus winnow_param_f64(WinnowContext *, const char *name, double *value);
WinnowStatus winnow_param_text(WinnowContext *, const char *name, const char **value);
WinnowStatus winnow_join_path(WinnowContext *, const char *folder, const char *name,
                              const char **path);
WinnowStatus winnow_text_equal(WinnowContext *, const char *a, const char *b, std::int32_t *equal);

/// A table is given column by column, then written in the format that the path's ending says.
/// In CSV a matrix becomes the columns `name_0`, `name_1`, ...; NPY takes one array of any rank.
WinnowStatus winnow_add_column(WinnowContext *, const char *name, const Tensor *column);
WinnowStatus winnow_add_text_column(WinnowContext *, const char *name, const Tensor *texts);
/// Puts a text in place of the number of each column of the matrix that was added last.
WinnowStatus winnow_head_columns(WinnowContext *, const Tensor *texts);
WinnowStatus winnow_write_table(WinnowContext *, const char *path);

/// A field of a safetensors file, as f64, i32 or text. It must have `rank` axes, and the result has
/// three, the first of which are then of size 1.
WinnowStatus winnow_saved_reals(WinnowContext *, const char *path, const char *name,
                                std::int32_t rank, Tensor *array);
WinnowStatus winnow_saved_integers(WinnowContext *, const char *path, const char *name,
                                   std::int32_t rank, Tensor *array);
WinnowStatus winnow_load_texts(WinnowContext *, const char *path, const char *name, Tensor *texts);

/// A line on standard output, piece by piece; pieces are separated by one space.
WinnowStatus winnow_print_text(WinnowContext *, const char *text);
WinnowStatus winnow_print_number(WinnowContext *, double number);
WinnowStatus winnow_print_array(WinnowContext *, const Tensor *array);
WinnowStatus winnow_print_texts(WinnowContext *, const Tensor *texts);
WinnowStatus winnow_print_end(WinnowContext *);

/// Says `note: text` on standard error, unless `condition` is 0.
WinnowStatus winnow_note_if(WinnowContext *, std::int32_t condition, const char *text);

/// Records a figure for `out`/metrics.json. Inside training it extends that figure's curve and
/// shows in the progress line; outside it is printed as `name: value`.
WinnowStatus winnow_report_number(WinnowContext *, const char *name, double number);
/// If the number `wasF32`, it keeps only those digits. If it `mayBeMissing`, NaN is not printed.
WinnowStatus winnow_report_scalar(WinnowContext *, const char *name, double number,
                                  std::int32_t wasF32, std::int32_t mayBeMissing);
WinnowStatus winnow_report_array(WinnowContext *, const char *name, const Tensor *array);
WinnowStatus winnow_report_texts(WinnowContext *, const char *name, const Tensor *texts);

/// A random permutation of 0 to count - 1, as i32, that depends only on the three keys.
WinnowStatus winnow_shuffle(WinnowContext *, std::int32_t count, std::int32_t seed,
                            std::int32_t stream, std::int32_t epoch, Tensor *order);

WinnowStatus winnow_begin_training(WinnowContext *, const char *title, std::int32_t epochs,
                                   std::int32_t stepsPerEpoch);
WinnowStatus winnow_end_step(WinnowContext *);
WinnowStatus winnow_end_epoch(WinnowContext *);
WinnowStatus winnow_end_training(WinnowContext *);
}
} // namespace winnow::runtime

#endif
