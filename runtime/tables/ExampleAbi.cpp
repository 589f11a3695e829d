#include "runtime/tables/ExampleAbi.h"

#include "runtime/program/Guarded.h"
#include "runtime/support/Elements.h"
#include "runtime/tables/FeatureFiles.h"
#include "runtime/tables/LabelFiles.h"

#include <filesystem>

namespace winnow::runtime {
namespace {

WinnowStatus readPlain(WinnowContext *context, const FeatureRequest &request, Tensor &values) {
  return guarded(context,
                 [&](Program &program) { readFeatures(request, program.texts, *context, values); });
}

bool isSameFile(const char *a, const char *b) {
  std::error_code ignored;
  return std::string_view(a) == b || std::filesystem::equivalent(a, b, ignored);
}

LabelRequest labelsFor(const char *path, const FeatureRequest &features, const Tensor &values,
                       const FeatureFile &file) {
  // Labels in the features' own file are in their order, even where ids repeat.
  if (features.holdsLabels)
    return {.path = path, .table = file.table.get(), .rows = values.rowCount()};
  return {.path = path, .rows = values.rowCount(), .ids = file.ids};
}

} // namespace

WinnowStatus winnow_read_matrix(WinnowContext *context, const char *path, WinnowType type,
                                Tensor *matrix) {
  return readPlain(context, {.path = path, .kind = Numbers::Features, .type = type}, *matrix);
}

WinnowStatus winnow_read_vector(WinnowContext *context, const char *path, WinnowType type,
                                Tensor *vector) {
  return readPlain(context, {.path = path, .kind = Numbers::Vector, .type = type}, *vector);
}

WinnowStatus winnow_read_integers(WinnowContext *context, const char *path, Tensor *vector) {
  return readPlain(context, {.path = path, .kind = Numbers::Vector, .type = WINNOW_I32}, *vector);
}

WinnowStatus winnow_read_label_file(WinnowContext *context, const char *path,
                                    const Tensor *knownClasses, Tensor *labels) {
  const std::span<const TextId> known = elementsOf(*knownClasses);
  if (!areNames(known))
    return readPlain(context, {.path = path, .kind = Numbers::Labels, .type = WINNOW_I32}, *labels);
  return guarded(context, [&](const Program &program) {
    ClassCoding coding(program.texts, known, "");
    assign(*context, *labels, readLabels({.path = path}, coding, program.texts));
  });
}

WinnowStatus winnow_read_feature_file(WinnowContext *context, const char *path,
                                      const Tensor *knownColumns, WinnowType type, Tensor *x,
                                      Tensor *ids, Tensor *columns) {
  return guarded(context, [&](Program &program) {
    const FeatureFile file = readFeatures(
        {.path = path, .kind = Numbers::Features, .type = type, .known = elementsOf(*knownColumns)},
        program.texts, *context, *x);
    assign(*context, *ids, file.ids);
    assign(*context, *columns, file.columns);
  });
}

WinnowStatus winnow_read_example_files(WinnowContext *context, const char *featurePath,
                                       const char *labelPath, const Tensor *knownColumns,
                                       const Tensor *knownClasses, WinnowType type, Tensor *x,
                                       Tensor *ids, Tensor *columns, Tensor *y,
                                       Tensor *classNames) {
  return guarded(context, [&](Program &program) {
    const FeatureRequest features{.path = featurePath,
                                  .kind = Numbers::Features,
                                  .type = type,
                                  .holdsLabels = isSameFile(featurePath, labelPath),
                                  .known = elementsOf(*knownColumns)};
    const FeatureFile file = readFeatures(features, program.texts, *context, *x);
    ClassCoding coding(program.texts, elementsOf(*knownClasses), "");
    assign(*context, *y,
           readLabels(labelsFor(labelPath, features, *x, file), coding, program.texts));
    assign(*context, *ids, file.ids);
    assign(*context, *columns, file.columns);
    assign(*context, *classNames, program.texts.intern(coding.classNames()));
  });
}

WinnowStatus winnow_read_prediction_files(WinnowContext *context, const char *probabilityPath,
                                          const char *labelPath, WinnowType type, Tensor *p,
                                          Tensor *ids, Tensor *y, Tensor *classNames) {
  return guarded(context, [&](Program &program) {
    const FeatureRequest probabilities{.path = probabilityPath,
                                       .kind = Numbers::Probabilities,
                                       .type = type,
                                       .holdsLabels = isSameFile(probabilityPath, labelPath)};
    const FeatureFile file = readFeatures(probabilities, program.texts, *context, *p);
    ClassCoding coding(program.texts, file.columns, "");
    LabelRequest labels = labelsFor(labelPath, probabilities, *p, file);
    labels.mayCountFromOne = true;
    assign(*context, *y, readLabels(labels, coding, program.texts));
    assign(*context, *ids, file.ids);
    assign(*context, *classNames, program.texts.intern(coding.classNames()));
  });
}

WinnowStatus winnow_code_labels(WinnowContext *context, const Tensor *cells, Tensor *y,
                                Tensor *classNames) {
  return guarded(context, [&](Program &program) {
    ClassCoding coding(program.texts, {}, "");
    assign(*context, *y, codeLabels(elementsOf(*cells), coding, program.texts));
    assign(*context, *classNames, program.texts.intern(coding.classNames()));
  });
}

} // namespace winnow::runtime
