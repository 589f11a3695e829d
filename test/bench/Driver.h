// Times a kernel from C++, so that Python's overhead is not counted. It mirrors timing.py.
#ifndef WINNOW_TEST_BENCH_DRIVER_H
#define WINNOW_TEST_BENCH_DRIVER_H

#include "winnow/winnow.h"

#include <algorithm>
#include <chrono>
#include <vector>

namespace bench {

template <typename Call>
double medianSeconds(Call call, double duration) {
  using Clock = std::chrono::steady_clock;
  std::vector<double> samples;
  for (double total = 0; total < duration; total += samples.back()) {
    const Clock::time_point start = Clock::now();
    call();
    samples.push_back(std::chrono::duration<double>(Clock::now() - start).count());
  }
  std::sort(samples.begin(), samples.end());
  return samples[samples.size() / 2];
}

/// Stands in for `kernel`, and leaves the median time of a warm call in `seconds`.
template <auto kernel, double &seconds, typename... Arguments>
WinnowStatus timed(Arguments... arguments) {
  const auto call = [&] { return kernel(arguments...); };
  medianSeconds(call, WARM_UP_SECONDS);
  seconds = medianSeconds(call, SAMPLING_SECONDS);
  return call();
}

} // namespace bench

#endif
