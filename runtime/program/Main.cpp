// Alone in its object, so that a program with another `main` can link the rest of the library.
#include "runtime/program/Abi.h"
#include "runtime/program/Program.h"

int main(int argc, char **argv) {
  using namespace winnow::runtime;
  return runProgram(winnow_manifest, winnow_main, argc, argv);
}
