// Which files a run has read, so that a checkpoint can tell when its data have changed.
#ifndef WINNOW_RUNTIME_FILES_INPUTLOG_H
#define WINNOW_RUNTIME_FILES_INPUTLOG_H

#include <cstdint>
#include <map>
#include <string>

namespace winnow::runtime {

/// What identifies a file.
enum class Identity : std::uint8_t {
  None,  ///< It is not data.
  Stamp, ///< Its size and time, since it is one of too many to read through once more.
  Contents,
};

void clearInputLog();

/// Costs nothing until a fingerprint is asked for. Only the first mention of a path counts.
void logInput(const std::string &path, Identity identity);

/// From the path of each file that has been logged to its fingerprint, which is taken once.
std::map<std::string, std::string> inputFingerprints();

/// Logs the file as the run that gave it `fingerprint` did.
void logInputLike(const std::string &path, const std::string &fingerprint);

} // namespace winnow::runtime

#endif
