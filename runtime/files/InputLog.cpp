#include "runtime/files/InputLog.h"

#include "runtime/support/Failure.h"
#include "runtime/support/Formatted.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <filesystem>
#include <fstream>
#include <mutex>

namespace winnow::runtime {
namespace {

constexpr std::streamsize bufferBytes = 1 << 17;
constexpr std::string_view stampEnding = " bytes";

struct Entry {
  Identity identity;
  std::string fingerprint; ///< Empty until it is needed.
};

struct Log {
  std::mutex mutex;
  std::map<std::string, Entry> entries;
};

Log &theLog() {
  static Log log;
  return log;
}

std::string digestOf(const std::string &path) {
  std::ifstream file(path, std::ios::binary);
  std::string buffer(bufferBytes, '\0');
  XXH3_state_t state{};
  XXH3_64bits_reset(&state);
  while (file.read(buffer.data(), bufferBytes).gcount() > 0)
    XXH3_64bits_update(&state, buffer.data(), file.gcount());
  if (!file.eof())
    fail("cannot read {} for a checkpoint", path);
  return formatted("{:016x}", XXH3_64bits_digest(&state));
}

std::string fingerprintOf(const std::string &path, Identity identity) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error)
    fail("{} is gone or is not a regular file, so --checkpoint cannot tell whether it has changed",
         path);
  if (identity == Identity::Contents)
    return digestOf(path);
  const auto written = std::filesystem::last_write_time(path, error).time_since_epoch();
  return formatted("{}, {}{}", written.count(), size, stampEnding);
}

} // namespace

void clearInputLog() {
  const std::scoped_lock lock(theLog().mutex);
  theLog().entries.clear();
}

void logInput(const std::string &path, Identity identity) {
  const std::scoped_lock lock(theLog().mutex);
  theLog().entries.try_emplace(path, identity);
}

void logInputLike(const std::string &path, const std::string &fingerprint) {
  logInput(path, fingerprint.ends_with(stampEnding) ? Identity::Stamp : Identity::Contents);
}

std::map<std::string, std::string> inputFingerprints() {
  const std::scoped_lock lock(theLog().mutex);
  std::map<std::string, std::string> fingerprints;
  for (auto &[path, entry] : theLog().entries) {
    if (entry.identity == Identity::None)
      continue;
    if (entry.fingerprint.empty())
      entry.fingerprint = fingerprintOf(path, entry.identity);
    fingerprints[path] = entry.fingerprint;
  }
  return fingerprints;
}

} // namespace winnow::runtime
