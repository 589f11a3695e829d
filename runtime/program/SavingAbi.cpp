#include "runtime/program/SavingAbi.h"

#include "runtime/program/Guarded.h"

namespace winnow::runtime {

WinnowStatus winnow_saved_like(WinnowContext *context, const char *path, const char *name,
                               const Tensor *like, Tensor *array) {
  return guarded(context,
                 [&](Program &) { SavedFile(path).loadLike(*context, name, *like, *array); });
}

WinnowStatus winnow_resume_training(WinnowContext *context, std::int32_t *epochs) {
  return guarded(context, [&](Program &program) {
    *epochs = program.checkpoints.resume(program.metrics);
    program.progress.skip(*epochs);
  });
}

WinnowStatus winnow_restore_state(WinnowContext *context, std::int32_t position, const Tensor *like,
                                  Tensor *array) {
  return guarded(context, [&](Program &program) {
    program.checkpoints.restore(*context, position, *like, *array);
  });
}

WinnowStatus winnow_checkpoint_is_due(WinnowContext *context, std::int32_t endsTraining,
                                      std::int32_t *isDue) {
  return guarded(context, [&](Program &program) {
    *isDue = static_cast<std::int32_t>(program.checkpoints.isDue(endsTraining != 0));
  });
}

WinnowStatus winnow_keep_state(WinnowContext *context, const Tensor *array) {
  return guarded(context, [&](Program &program) { program.checkpoints.keep(*array); });
}

WinnowStatus winnow_save_checkpoint(WinnowContext *context, std::int32_t epochs) {
  return guarded(context, [&](Program &program) {
    program.checkpoints.save(epochs, program.metrics, program.texts);
  });
}

} // namespace winnow::runtime
