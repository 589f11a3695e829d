// Gives libFuzzer the coverage that GCC reports. Clang cannot build the code under test, since MLIR
// tells types apart by names that its own compiler spelled.
#include <array>
#include <cstdint>

namespace {

[[gnu::section("__libfuzzer_extra_counters"),
  gnu::used]] alignas(64) std::array<std::uint8_t, 1 << 18> counters;

} // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): GCC calls these.
extern "C" {

[[gnu::no_sanitize_address]] void __wrap___sanitizer_cov_trace_pc() {
  const auto address = reinterpret_cast<std::uintptr_t>(__builtin_return_address(0));
  ++counters[address / 4 % counters.size()];
}

void __sanitizer_cov_trace_cmpf(float, float) {}
void __sanitizer_cov_trace_cmpd(double, double) {}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
