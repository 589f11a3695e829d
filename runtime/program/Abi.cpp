// Hands each call of generated code to the part that does the work, and lets no exception back.
#include "runtime/program/Abi.h"

#include "runtime/files/Safetensors.h"
#include "runtime/modules/Cluster.h"
#include "runtime/program/Guarded.h"
#include "runtime/program/Shuffle.h"
#include "runtime/support/Elements.h"
#include "runtime/support/Format.h"

#include <cerrno>
#include <cmath>
#include <cstring>
#include <filesystem>

namespace winnow::runtime {
namespace {

constexpr int reportedDigits = 6;

void printLine(Program &program, const std::string &line) {
  if (!cluster().isFirst())
    return;
  program.progress.erase();
  if (std::puts(line.c_str()) == EOF || std::fflush(stdout) != 0)
    fail("cannot write to standard output: {}", std::strerror(errno));
}

void report(Program &program, const std::string &name, Metrics::Json value, const std::string &text,
            bool isShown = true) {
  if (program.progress.isTraining()) {
    program.metrics.extendCurve(name, std::move(value));
  } else {
    program.metrics.addFigure(name, std::move(value));
    if (isShown)
      printLine(program, name + ": " + text);
  }
}

} // namespace

WinnowStatus winnow_param_i32(WinnowContext *context, const char *name, std::int32_t *value) {
  return guarded(context, [&](Program &program) {
    const Options::Value &given = program.options[name];
    const bool *flag = std::get_if<bool>(&given);
    *value = flag ? static_cast<std::int32_t>(*flag) : std::get<std::int32_t>(given);
  });
}

WinnowStatus winnow_param_f64(WinnowContext *context, const char *name, double *value) {
  return guarded(context,
                 [&](Program &program) { *value = std::get<double>(program.options[name]); });
}

WinnowStatus winnow_param_text(WinnowContext *context, const char *name, const char **value) {
  return guarded(context, [&](Program &program) {
    *value = std::get<std::string>(program.options[name]).c_str();
  });
}

WinnowStatus winnow_join_path(WinnowContext *context, const char *folder, const char *name,
                              const char **path) {
  return guarded(context, [&](Program &program) {
    *path = program.texts.terminated((std::filesystem::path(folder) / name).native());
  });
}

WinnowStatus winnow_text_equal(WinnowContext * /*context*/, const char *a, const char *b,
                               std::int32_t *equal) {
  *equal = static_cast<std::int32_t>(std::strcmp(a, b) == 0);
  return WINNOW_OK;
}

WinnowStatus winnow_add_column(WinnowContext *context, const char *name, const Tensor *column) {
  return guarded(
      context, [&](Program &program) { program.table.addColumn(*context, name, *column, false); });
}

WinnowStatus winnow_add_text_column(WinnowContext *context, const char *name, const Tensor *texts) {
  return guarded(context,
                 [&](Program &program) { program.table.addColumn(*context, name, *texts, true); });
}

WinnowStatus winnow_head_columns(WinnowContext *context, const Tensor *texts) {
  return guarded(context, [&](Program &program) {
    program.table.head(program.texts.strings(elementsOf(*texts)));
  });
}

WinnowStatus winnow_write_table(WinnowContext *context, const char *path) {
  return guarded(context, [&](Program &program) {
    program.table.write(path, program.texts);
    cluster().wait(); // The spec may go on to read the file.
  });
}

WinnowStatus winnow_saved_reals(WinnowContext *context, const char *path, const char *name,
                                std::int32_t rank, Tensor *array) {
  return guarded(context,
                 [&](Program &) { SavedFile(path).load<double>(*context, name, rank, *array); });
}

WinnowStatus winnow_saved_integers(WinnowContext *context, const char *path, const char *name,
                                   std::int32_t rank, Tensor *array) {
  return guarded(context, [&](Program &) {
    SavedFile(path).load<std::int32_t>(*context, name, rank, *array);
  });
}

WinnowStatus winnow_load_texts(WinnowContext *context, const char *path, const char *name,
                               Tensor *texts) {
  return guarded(context, [&](Program &program) {
    assign(*context, *texts, program.texts.intern(SavedFile(path).loadTexts(name)));
  });
}

WinnowStatus winnow_print_text(WinnowContext *context, const char *text) {
  return guarded(context, [&](Program &program) { program.line.append(" ").append(text); });
}

WinnowStatus winnow_note_if(WinnowContext *context, std::int32_t condition, const char *text) {
  return guarded(context, [&](Program &) {
    if (condition != 0 && cluster().isFirst())
      std::fprintf(stderr, "note: %s\n", text);
  });
}

WinnowStatus winnow_print_number(WinnowContext *context, double number) {
  return guarded(context, [&](Program &program) { program.line += ' ' + formatExactly(number); });
}

WinnowStatus winnow_print_array(WinnowContext *context, const Tensor *array) {
  return guarded(context, [&](Program &program) { program.line += ' ' + formatArray(*array); });
}

WinnowStatus winnow_print_texts(WinnowContext *context, const Tensor *texts) {
  return guarded(
      context, [&](Program &program) { program.line += ' ' + formatTexts(*texts, program.texts); });
}

WinnowStatus winnow_print_end(WinnowContext *context) {
  return guarded(context, [](Program &program) {
    printLine(program, std::exchange(program.line, {}).erase(0, 1));
  });
}

WinnowStatus winnow_report_number(WinnowContext *context, const char *name, double number) {
  return winnow_report_scalar(context, name, number, 0, 0);
}

WinnowStatus winnow_report_scalar(WinnowContext *context, const char *name, double number,
                                  std::int32_t wasF32, std::int32_t mayBeMissing) {
  return guarded(context, [&](Program &program) {
    program.progress.setFigure(name, number);
    report(program, name,
           wasF32 != 0 ? Metrics::toJson(static_cast<float>(number)) : Metrics::toJson(number),
           formatRounded(number, reportedDigits), mayBeMissing == 0 || !std::isnan(number));
  });
}

WinnowStatus winnow_report_array(WinnowContext *context, const char *name, const Tensor *array) {
  return guarded(context, [&](Program &program) {
    report(program, name, Metrics::toJson(*array), formatArray(*array));
  });
}

WinnowStatus winnow_report_texts(WinnowContext *context, const char *name, const Tensor *texts) {
  return guarded(context, [&](Program &program) {
    report(program, name, Metrics::toJson(*texts, program.texts),
           formatTexts(*texts, program.texts));
  });
}

WinnowStatus winnow_shuffle(WinnowContext *context, std::int32_t count, std::int32_t seed,
                            std::int32_t stream, std::int32_t epoch, Tensor *order) {
  if (const WinnowStatus status = winnow_resize(context, order, WINNOW_I32, 1, &count))
    return status;
  shuffle({order->data<std::int32_t>(), order->size()}, seed, stream, epoch);
  return WINNOW_OK;
}

WinnowStatus winnow_begin_training(WinnowContext *context, const char *title, std::int32_t epochs,
                                   std::int32_t stepsPerEpoch) {
  return guarded(context,
                 [&](Program &program) { program.progress.begin(title, epochs, stepsPerEpoch); });
}

WinnowStatus winnow_end_step(WinnowContext *context) {
  return guarded(context, [](Program &program) { program.progress.endStep(); });
}

WinnowStatus winnow_end_epoch(WinnowContext *context) {
  return guarded(context, [](Program &program) { program.progress.endEpoch(); });
}

WinnowStatus winnow_end_training(WinnowContext *context) {
  return guarded(context, [](Program &program) {
    program.progress.end();
    program.metrics.closeCurves();
  });
}

} // namespace winnow::runtime
