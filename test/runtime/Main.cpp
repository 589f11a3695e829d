#include <gmock/gmock.h>

#include <cstdlib>

int main(int argc, char **argv) {
  setenv("WINNOW_THREADS", "4", /*replace=*/1); // The same tests, whatever the machine's size.
  testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}
