// The ways in which a command fails, and the exit status of each.
#ifndef WINNOW_COMPILER_DRIVER_FAILURE_H
#define WINNOW_COMPILER_DRIVER_FAILURE_H

#include <functional>
#include <stdexcept>

namespace winnow::driver {

/// The command line is wrong.
class UsageError : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// A file could not be read, written or run.
class FileError : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

inline constexpr const char *bugReportRequest =
    "This is a bug in Winnow, not in your spec. Please report it, with the spec.\n";

/// Gives the exit status of `action`, after describing what it threw on standard error.
int exitStatusOf(const std::function<void()> &action);

} // namespace winnow::driver

#endif
