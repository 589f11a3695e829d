// What this machine can do at best, for floors.py.
#include "Driver.h"

#include <array>
#include <cstring>
#include <numeric>

namespace {

/// The median time of `share(thread)` on all threads at once.
template <typename Share>
double secondsOnThreads(int threads, Share share) {
  const auto call = [&] {
#pragma omp parallel for num_threads(threads)
    for (int thread = 0; thread < threads; ++thread)
      share(thread);
  };
  call();
  return threads == 1 ? bench::medianSeconds([&] { share(0); }, bench::warmUpSeconds)
                      : bench::medianSeconds(call, bench::warmUpSeconds);
}

#ifdef __AVX512F__
using Vector = float __attribute__((vector_size(64)));
#else
using Vector = float __attribute__((vector_size(32)));
#endif

} // namespace

/// The time to read `from`, which must hold no zero, and to write `to`.
extern "C" double secondsToMove(const char *from, size_t read, char *to, size_t written,
                                int threads) {
  read /= threads;
  written /= threads;
  const size_t copied = std::min(read, written);
  return secondsOnThreads(threads, [&](int thread) {
    const char *source = from + thread * read;
    char *target = to + thread * written;
    std::memcpy(target, source, copied);
    const bool hasZero = std::memchr(source + copied, 0, read - copied) != nullptr;
    std::memset(target + copied, hasZero ? 1 : 0, written - copied);
  });
}

/// Additions and multiplications of f32 in a second.
extern "C" double peakOperations(int threads) {
  constexpr int steps = 100'000;
  constexpr int chains = 12;
  static volatile float sink = 0.5;
  const double seconds = secondsOnThreads(threads, [](int) {
    std::array<Vector, chains> sums{};
    for (Vector &sum : sums)
      sum += sink;
    const float factor = sink;
    for (int step = 0; step < steps; ++step)
#pragma GCC unroll 12
      for (Vector &sum : sums)
        sum = sum * factor + factor;
    sink = std::accumulate(sums.begin(), sums.end(), Vector{})[0] / (2 * chains);
  });
  const size_t lanes = sizeof(Vector) / sizeof(float);
  return 2.0 * threads * steps * chains * static_cast<double>(lanes) / seconds;
}
