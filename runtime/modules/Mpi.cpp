#include "runtime/modules/Mpi.h"

#include <mpi.h>

namespace winnow::runtime {
namespace {

int countOf(auto elements) { return static_cast<int>(elements.size()); }

MpiModule::Place start() noexcept {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  MpiModule::Place place;
  MPI_Comm_rank(MPI_COMM_WORLD, &place.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &place.size);
  return place;
}

void finish() noexcept { MPI_Finalize(); }

void wait() noexcept { MPI_Barrier(MPI_COMM_WORLD); }

template <typename Float>
void sum(std::span<Float> values) noexcept {
  MPI_Allreduce(MPI_IN_PLACE, values.data(), countOf(values),
                sizeof(Float) == sizeof(float) ? MPI_FLOAT : MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

void broadcast(std::span<char> bytes, int from) noexcept {
  MPI_Bcast(bytes.data(), countOf(bytes), MPI_BYTE, from, MPI_COMM_WORLD);
}

void send(std::span<const char> bytes, int to) noexcept {
  MPI_Send(bytes.data(), countOf(bytes), MPI_BYTE, to, 0, MPI_COMM_WORLD);
}

std::size_t receive(std::span<char> bytes, int from) noexcept {
  MPI_Status status;
  MPI_Recv(bytes.data(), countOf(bytes), MPI_BYTE, from, 0, MPI_COMM_WORLD, &status);
  int count = 0;
  MPI_Get_count(&status, MPI_BYTE, &count);
  return count;
}

} // namespace

const MpiModule winnow_mpi{start, finish, wait, sum<float>, sum<double>, broadcast, send, receive};

} // namespace winnow::runtime
