// Times a kernel from C++, so that Python's overhead is not counted. It mirrors timing.py.
#ifndef WINNOW_TEST_BENCH_DRIVER_H
#define WINNOW_TEST_BENCH_DRIVER_H

#include <algorithm>
#include <chrono>
#include <vector>

namespace bench {

inline constexpr double warmUpSeconds = 0.1;
inline constexpr double samplingSeconds = 0.5;

template <typename Call>
double medianSeconds(Call call, double duration) {
  using Clock = std::chrono::steady_clock;
  std::vector<double> samples;
  double total = 0;
  while (total < duration) {
    const Clock::time_point start = Clock::now();
    call();
    total += samples.emplace_back(std::chrono::duration<double>(Clock::now() - start).count());
  }
  std::ranges::sort(samples);
  return samples[samples.size() / 2];
}

/// Stands in for `kernel`, and leaves the median time of a warm call in `seconds`.
template <auto kernel, double &seconds, typename Status, typename... Arguments>
Status timed(Arguments... arguments) {
  const auto call = [&] { return kernel(arguments...); };
  medianSeconds(call, warmUpSeconds);
  seconds = medianSeconds(call, samplingSeconds);
  return call();
}

} // namespace bench

#endif
