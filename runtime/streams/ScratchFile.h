// Room on a disk for what does not fit in memory. It has no name, and so goes with the process.
#ifndef WINNOW_RUNTIME_STREAMS_SCRATCHFILE_H
#define WINNOW_RUNTIME_STREAMS_SCRATCHFILE_H

#include <filesystem>
#include <span>

namespace winnow::runtime {

class ScratchFile {
public:
  ScratchFile();
  ScratchFile(const ScratchFile &) = delete;
  ScratchFile &operator=(const ScratchFile &) = delete;
  ~ScratchFile();

  [[nodiscard]] std::size_t size() const { return length; }
  void append(std::span<const std::byte> bytes);
  /// Fills `bytes` from `offset` on.
  void read(std::size_t offset, std::span<std::byte> bytes) const;

private:
  [[noreturn]] void refuse() const;

  std::filesystem::path folder;
  int descriptor = -1;
  std::size_t length = 0;
};

} // namespace winnow::runtime

#endif
