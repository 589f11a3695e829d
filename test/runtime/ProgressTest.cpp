#include "runtime/program/Progress.h"

#include <gmock/gmock.h>

#include <cstdlib>

#include <pty.h>
#include <unistd.h>

namespace winnow::runtime {
namespace {

/// What two epochs of two steps show on a terminal, which turns each newline into "\r\n".
std::string trainOnTerminal(unsigned short columns) {
  const winsize size{24, columns, 0, 0};
  int screen = -1;
  int device = -1;
  EXPECT_EQ(openpty(&screen, &device, nullptr, nullptr, &size), 0);
  setenv("TERM", "xterm", 1);
  std::FILE *stream = fdopen(device, "w");

  Progress progress(stream);
  progress.begin("", 2, 2);
  for (const double loss : {0.5, 0.123456}) {
    progress.endStep();
    progress.endStep();
    progress.setFigure("loss", loss);
    progress.endEpoch();
  }
  progress.end();

  std::string shown;
  for (char next = 0; next != '\n' && read(screen, &next, 1) == 1;)
    shown += next;
  std::fclose(stream);
  close(screen);
  return shown;
}

TEST(ProgressOnATerminal, RedrawsOneLine) {
  EXPECT_THAT(trainOnTerminal(80),
              testing::MatchesRegex("\r\033.K.#{5}-{15}. epoch 1/2  [^\r]* left\r[^\n]*"
                                    "#{20}. epoch 2/2  [^\r]*  loss 0.1235\r\n"));
}

TEST(ProgressOnATerminal, FitsItsWidth) {
  EXPECT_THAT(trainOnTerminal(10), testing::StartsWith("\r\033[K[#####---\r"));
}

} // namespace
} // namespace winnow::runtime
