#include "runtime/core/Isa.h"

#include <atomic>
#include <cstdlib>
#include <string_view>

namespace winnow::runtime {
namespace {

Isa detectIsa() {
  const char *setting = std::getenv("WINNOW_ISA");
  const std::string_view cap = setting ? setting : "";
  __builtin_cpu_init();
  if (cap == "baseline" || !__builtin_cpu_supports("x86-64-v3"))
    return Isa::Baseline;
  if (cap == "avx2" || !__builtin_cpu_supports("x86-64-v4"))
    return Isa::Avx2;
  const bool isLikeZen4 =
      __builtin_cpu_supports("avx512vpopcntdq") && __builtin_cpu_supports("avx512bf16") &&
      __builtin_cpu_supports("avx512bitalg") && __builtin_cpu_supports("avx512vbmi2") &&
      __builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("gfni");
  return cap == "avx512" || !isLikeZen4 ? Isa::Avx512 : Isa::Avx512Popcount;
}

} // namespace

Isa hostIsa() {
  // Threads that race here find the same answer, and a guarded static would need the C++ library.
  static constinit std::atomic<int> known = -1;
  if (known < 0)
    known = static_cast<int>(detectIsa());
  return static_cast<Isa>(known.load());
}

} // namespace winnow::runtime
