// What executables call to read features and labels, from arrays or tables. The standard library
// describes each function, and core/Abi.h the conventions.
#ifndef WINNOW_RUNTIME_TABLES_EXAMPLEABI_H
#define WINNOW_RUNTIME_TABLES_EXAMPLEABI_H

#include "runtime/core/Abi.h"

namespace winnow::runtime {
extern "C" {

/// `type` is f32 or f64.
WinnowStatus winnow_read_matrix(WinnowContext *, const char *path, WinnowType type, Tensor *matrix);
WinnowStatus winnow_read_vector(WinnowContext *, const char *path, WinnowType type, Tensor *vector);
WinnowStatus winnow_read_integers(WinnowContext *, const char *path, Tensor *vector);
WinnowStatus winnow_read_label_file(WinnowContext *, const char *path, const Tensor *knownClasses,
                                    Tensor *labels);

WinnowStatus winnow_read_feature_file(WinnowContext *, const char *path, const Tensor *knownColumns,
                                      WinnowType type, Tensor *x, Tensor *ids, Tensor *columns);
WinnowStatus winnow_read_example_files(WinnowContext *, const char *featurePath,
                                       const char *labelPath, const Tensor *knownColumns,
                                       const Tensor *knownClasses, WinnowType type, Tensor *x,
                                       Tensor *ids, Tensor *columns, Tensor *y, Tensor *classNames);
WinnowStatus winnow_read_prediction_files(WinnowContext *, const char *probabilityPath,
                                          const char *labelPath, WinnowType type, Tensor *p,
                                          Tensor *ids, Tensor *y, Tensor *classNames);
WinnowStatus winnow_code_labels(WinnowContext *, const Tensor *cells, Tensor *y,
                                Tensor *classNames);
}
} // namespace winnow::runtime

#endif
