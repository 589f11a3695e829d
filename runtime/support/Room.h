// Bounds what a file may unpack to, since a small one can claim or inflate to any size.
#ifndef WINNOW_RUNTIME_SUPPORT_ROOM_H
#define WINNOW_RUNTIME_SUPPORT_ROOM_H

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <string>

namespace winnow::runtime {

/// A quarter of the memory that the process may use, which leaves room to convert the contents.
inline std::size_t roomForFile() {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &limit);
  const std::size_t installed = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  return std::min<std::size_t>(installed, limit.rlim_cur) / 4;
}

/// Why a file that needs more is refused.
inline std::string lackOfRoom() {
  return "it unpacks to more than " + std::to_string(roomForFile() >> 20) +
         " MiB, which is a quarter of the memory; split it into shards";
}

} // namespace winnow::runtime

#endif
