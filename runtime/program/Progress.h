// Shows how training is going: one redrawn line on a terminal, or else one line per epoch.
#ifndef WINNOW_RUNTIME_PROGRAM_PROGRESS_H
#define WINNOW_RUNTIME_PROGRAM_PROGRESS_H

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <string>
#include <utility>
#include <vector>

namespace winnow::runtime {

class Progress {
public:
  explicit Progress(std::FILE *stream);

  void begin(const std::string &title, std::int32_t epochCount, std::int32_t stepCount);
  /// Counts epochs that an earlier run has done.
  void skip(std::int32_t epochCount);
  void setFigure(const std::string &name, double value);
  void endStep();
  void endEpoch();
  void end();

  [[nodiscard]] bool isTraining() const { return training; }
  /// Clears the way for other output. The line comes back when it is next drawn.
  void erase();

private:
  using Clock = std::chrono::steady_clock;

  void redrawIfDue();
  void draw(const std::string &timing);
  [[nodiscard]] double fractionDone() const;
  [[nodiscard]] std::string figuresText() const;
  void write(const std::string &text);

  std::FILE *stream;
  bool isTerminal;
  bool training = false;
  bool isDrawn = false;
  std::int32_t epochs = 0;
  std::int32_t stepsPerEpoch = 0;
  std::int32_t epochsDone = 0;
  std::int32_t epochsSkipped = 0;
  std::int32_t stepsDone = 0; ///< Within the current epoch.
  Clock::time_point trainingStart;
  Clock::time_point epochStart;
  Clock::time_point nextRedraw;
  std::vector<std::pair<std::string, double>> figures;
};

} // namespace winnow::runtime

#endif
