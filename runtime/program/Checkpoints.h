// Saves each training between its epochs, and resumes it in a later run of the same command.
#ifndef WINNOW_RUNTIME_PROGRAM_CHECKPOINTS_H
#define WINNOW_RUNTIME_PROGRAM_CHECKPOINTS_H

#include "runtime/files/Safetensors.h"
#include "runtime/program/Metrics.h"
#include "runtime/program/Options.h"

#include <chrono>
#include <optional>

namespace winnow::runtime {

/// Runs repeat, so the nth training that a run executes is the same as in the run before it.
class Checkpoints {
public:
  /// Does nothing from here on, unless the option `checkpoint` names a folder.
  void configure(const char *manifest, const Options &options);

  /// Moves on to the next training, and gives the number of its epochs that an earlier run has
  /// done. Their curves go to `metrics`. A checkpoint of another spec, options or data is refused.
  std::int32_t resume(Metrics &metrics);
  /// The saved array at `position` in the state, which must have the type and shape of `like`.
  void restore(WinnowContext &context, std::int32_t position, const Tensor &like,
               Tensor &array) const;

  /// Whether the epoch that has just ended is worth the time of saving it.
  [[nodiscard]] bool isDue(bool endsTraining) const;
  /// Adds the next array of the state, which must last until `save`.
  void keep(const Tensor &array);
  void save(std::int32_t epochs, const Metrics &metrics, const TextStore &texts);

private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] std::filesystem::path path() const;
  [[noreturn]] void refuse(const std::string &difference) const;
  void requireSameRun(const Metrics::Json &record) const;

  std::filesystem::path folder;
  std::string digest;
  std::map<std::string, std::string> settings; ///< The options that results depend on.
  int trainings = 0;
  std::optional<SavedFile> earlier;
  OutputColumns state;
  Clock::time_point nextSave;
};

} // namespace winnow::runtime

#endif
