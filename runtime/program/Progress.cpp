#include "runtime/program/Progress.h"

#include "runtime/modules/Cluster.h"
#include "runtime/support/Format.h"
#include "runtime/support/Formatted.h"

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include <sys/ioctl.h>
#include <unistd.h>

namespace winnow::runtime {
namespace {

using Seconds = std::chrono::duration<double>;

constexpr std::chrono::milliseconds redrawInterval{100};
constexpr int barWidth = 20;
constexpr int figureDigits = 4;
constexpr const char *eraseLine = "\r\033[K";

bool canRedraw(std::FILE *stream) {
  const char *terminal = std::getenv("TERM");
  return isatty(fileno(stream)) != 0 && (!terminal || std::string_view(terminal) != "dumb");
}

std::size_t columnsOf(std::FILE *stream) {
  winsize size{};
  return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

std::string formatDuration(Seconds duration) {
  const auto seconds = static_cast<std::int64_t>(duration.count());
  if (seconds < 60)
    return formatted("{:.1f} s", duration.count());
  if (seconds < 3600)
    return formatted("{} min {} s", seconds / 60, seconds % 60);
  return formatted("{} h {} min", seconds / 3600, seconds / 60 % 60);
}

} // namespace

Progress::Progress(std::FILE *stream) : stream(stream), isTerminal(canRedraw(stream)) {}

void Progress::begin(const std::string &title, std::int32_t epochCount, std::int32_t stepCount) {
  training = true;
  epochs = epochCount;
  stepsPerEpoch = std::max(stepCount, 1);
  epochsDone = epochsSkipped = stepsDone = 0;
  figures.clear();
  trainingStart = epochStart = nextRedraw = Clock::now();
  if (!title.empty())
    write(title + '\n');
}

void Progress::skip(std::int32_t epochCount) {
  epochsDone = epochsSkipped = epochCount;
  if (epochCount > 0)
    write(formatted("resumed after epoch {}\n", epochCount));
}

void Progress::setFigure(const std::string &name, double value) {
  const auto known = std::ranges::find(figures, name, &decltype(figures)::value_type::first);
  if (known == figures.end())
    figures.emplace_back(name, value);
  else
    known->second = value;
}

void Progress::endStep() {
  ++stepsDone;
  if (isTerminal)
    redrawIfDue();
}

void Progress::endEpoch() {
  ++epochsDone;
  stepsDone = 0;
  if (isTerminal) {
    redrawIfDue();
    return;
  }
  const Clock::time_point now = Clock::now();
  const Seconds taken = now - std::exchange(epochStart, now);
  write(formatted("epoch {}/{}  {:.2f} s{}\n", epochsDone, epochs, taken.count(), figuresText()));
}

void Progress::end() {
  if (std::exchange(training, false) && isTerminal) {
    draw(formatDuration(Clock::now() - trainingStart));
    write("\n");
    isDrawn = false;
  }
}

void Progress::erase() {
  if (std::exchange(isDrawn, false))
    write(eraseLine);
}

void Progress::redrawIfDue() {
  const Clock::time_point now = Clock::now();
  if (now < nextRedraw)
    return;
  nextRedraw = now + redrawInterval;
  const double doneNow = fractionDone() - static_cast<double>(epochsSkipped) / epochs;
  draw(formatDuration(Seconds(now - trainingStart) * (1 - fractionDone()) / doneNow) + " left");
}

void Progress::draw(const std::string &timing) {
  const std::string bar(static_cast<std::size_t>(fractionDone() * barWidth), '#');
  const std::string line =
      formatted("[{:-<{}}] epoch {}/{}  {}{}", bar, barWidth, epochsDone + (stepsDone > 0 ? 1 : 0),
                epochs, timing, figuresText());
  // A line that wraps cannot be erased, which matters for all but the last.
  write(eraseLine + (training ? line.substr(0, columnsOf(stream) - 1) : line));
  isDrawn = true;
}

double Progress::fractionDone() const {
  const double done = epochsDone + static_cast<double>(stepsDone) / stepsPerEpoch;
  return done < epochs ? done / epochs : 1;
}

std::string Progress::figuresText() const {
  std::string text;
  for (const auto &[name, value] : figures)
    text += formatted("  {} {}", name, formatRounded(value, figureDigits));
  return text;
}

void Progress::write(const std::string &text) {
  if (!cluster().isFirst())
    return;
  std::fputs(text.c_str(), stream);
  std::fflush(stream);
}

} // namespace winnow::runtime
