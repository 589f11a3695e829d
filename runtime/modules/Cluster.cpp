#include "runtime/modules/Cluster.h"

#include "runtime/support/Failure.h"

#include <cstdlib>

namespace winnow::runtime {

Cluster &cluster() {
  static Cluster only;
  return only;
}

void Cluster::join(std::span<const char *const> options) {
  if (!loadMpi || !std::getenv("OMPI_COMM_WORLD_SIZE"))
    return;
  mpi = &loadMpi();
  place = mpi->start();
  std::string own;
  for (const char *option : options)
    own.append(option).push_back('\0');
  if (broadcast(own, 0) != own)
    fail("the processes of one mpirun share one job, so they must all have the same options");
}

void Cluster::leave() {
  if (mpi)
    mpi->finish();
}

Range Cluster::shareOf(std::size_t count, int rank) const {
  const std::size_t first = countRanges(count * rank, size());
  return {static_cast<std::size_t>(rank), first, countRanges(count * (rank + 1), size()) - first};
}

void Cluster::wait() const {
  if (mpi)
    mpi->wait();
}

void Cluster::sum(std::span<float> values) const {
  if (mpi)
    mpi->sumFloats(values);
}

void Cluster::sum(std::span<double> values) const {
  if (mpi)
    mpi->sumDoubles(values);
}

std::string Cluster::broadcast(std::string bytes, int from) const {
  if (mpi) {
    std::size_t length = bytes.size();
    mpi->broadcast({reinterpret_cast<char *>(&length), sizeof length}, from);
    bytes.resize(length);
    mpi->broadcast(bytes, from);
  }
  return bytes;
}

} // namespace winnow::runtime
