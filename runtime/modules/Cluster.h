// The processes that `mpirun` started together, to share a program's streams. Any other run is a
// cluster of one.
#ifndef WINNOW_RUNTIME_MODULES_CLUSTER_H
#define WINNOW_RUNTIME_MODULES_CLUSTER_H

#include "runtime/modules/Mpi.h"
#include "runtime/support/Parallel.h"

#include <string>

namespace winnow::runtime {

/// Defined only in a program that has streams, so that no other needs the module.
[[gnu::weak]] const MpiModule &loadMpi();

class Cluster {
public:
  void join(std::span<const char *const> options);
  /// A process that ends without this takes the others with it.
  void leave();

  [[nodiscard]] int rank() const { return place.rank; }
  [[nodiscard]] int size() const { return place.size; }
  /// Only the first process prints and writes.
  [[nodiscard]] bool isFirst() const { return place.rank == 0; }
  /// The run of `count` things that falls to a process. The first process has the first of them.
  [[nodiscard]] Range shareOf(std::size_t count, int rank) const;

  // Every process must make each of these calls.

  void wait() const;
  void sum(std::span<float> values) const;
  void sum(std::span<double> values) const;
  /// The `bytes` of the process `from`.
  [[nodiscard]] std::string broadcast(std::string bytes, int from) const;

  void sendToFirst(std::span<const char> bytes) const { mpi->send(bytes, 0); }
  /// The start of `buffer` that the next message of the process `from` fills.
  [[nodiscard]] std::string_view receive(std::span<char> buffer, int from) const {
    return {buffer.data(), mpi->receive(buffer, from)};
  }

private:
  const MpiModule *mpi = nullptr;
  MpiModule::Place place;
};

Cluster &cluster();

} // namespace winnow::runtime

#endif
