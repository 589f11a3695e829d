// Any text is a good spec or gives a SpecError.
#include "compiler/Compile.h"

#include <cstdint>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer calls it.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t *bytes, std::size_t size) try {
  using namespace winnow;
  static Sources sources = loadSources("/dev/null", WINNOW_STD);
  const std::string text(bytes, bytes + size);
  if (text.find("import") != std::string::npos)
    return -1;
  *sources.files.back() = parse({"fuzzed.wn", text});
  check(sources);
  return 0;
} catch (const winnow::SpecError &) {
  return 0;
}
