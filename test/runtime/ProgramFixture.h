// A call inside an executable, with a folder of its own for files.
#ifndef WINNOW_TEST_RUNTIME_PROGRAMFIXTURE_H
#define WINNOW_TEST_RUNTIME_PROGRAMFIXTURE_H

#include "runtime/core/Context.h"
#include "runtime/program/Abi.h"
#include "runtime/program/Program.h"
#include "test/runtime/Fixture.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace winnow::runtime {

class ProgramCallTest : public CallTest {
protected:
  void SetUp() override {
    context->program = &program;
    std::string pattern = testing::TempDir() + "winnow-XXXXXX";
    ASSERT_NE(mkdtemp(pattern.data()), nullptr);
    folder = pattern;
  }
  void TearDown() override { std::filesystem::remove_all(folder); }

  static std::string load(const std::filesystem::path &path) {
    return (std::ostringstream() << std::ifstream(path, std::ios::binary).rdbuf()).str();
  }

  Program program;
  std::filesystem::path folder;
};

} // namespace winnow::runtime

#endif
