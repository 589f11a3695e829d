// What executables call to load saved arrays and to keep checkpoints. See core/Abi.h for
// conventions.
#ifndef WINNOW_RUNTIME_PROGRAM_SAVINGABI_H
#define WINNOW_RUNTIME_PROGRAM_SAVINGABI_H

#include "runtime/core/Abi.h"

namespace winnow::runtime {
extern "C" {

/// A field of a safetensors file, in the type of `like`. It must have the shape of `like`.
WinnowStatus winnow_saved_like(WinnowContext *, const char *path, const char *name,
                               const Tensor *like, Tensor *array);

/// Follows `winnow_begin_training`, and gives the number of epochs that a checkpoint holds. If
/// there are any, `winnow_restore_state` then gives each array of the state that they left.
WinnowStatus winnow_resume_training(WinnowContext *, std::int32_t *epochs);
WinnowStatus winnow_restore_state(WinnowContext *, std::int32_t position, const Tensor *like,
                                  Tensor *array);

/// Follows `winnow_end_epoch`. If a checkpoint is due, its state is given array by array, then
/// saved.
WinnowStatus winnow_checkpoint_is_due(WinnowContext *, std::int32_t endsTraining,
                                      std::int32_t *isDue);
WinnowStatus winnow_keep_state(WinnowContext *, const Tensor *array);
WinnowStatus winnow_save_checkpoint(WinnowContext *, std::int32_t epochs);
}
} // namespace winnow::runtime

#endif
