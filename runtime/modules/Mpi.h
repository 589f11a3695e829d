// The interface of the module that wraps MPI. A call that fails ends the job.
#ifndef WINNOW_RUNTIME_MODULES_MPI_H
#define WINNOW_RUNTIME_MODULES_MPI_H

#include <cstddef>
#include <span>

namespace winnow::runtime {

struct MpiModule {
  struct Place {
    int rank = 0;
    int size = 1;
  };

  Place (*start)() noexcept;
  void (*finish)() noexcept;
  void (*wait)() noexcept;
  void (*sumFloats)(std::span<float> values) noexcept;
  void (*sumDoubles)(std::span<double> values) noexcept;
  void (*broadcast)(std::span<char> bytes, int from) noexcept;
  void (*send)(std::span<const char> bytes, int to) noexcept;
  /// Gives the size of the message, which must fit.
  std::size_t (*receive)(std::span<char> bytes, int from) noexcept;
};

extern "C" [[gnu::visibility("default")]] const MpiModule winnow_mpi;

} // namespace winnow::runtime

#endif
