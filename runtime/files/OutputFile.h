// Writes a file whole or not at all.
#ifndef WINNOW_RUNTIME_FILES_OUTPUTFILE_H
#define WINNOW_RUNTIME_FILES_OUTPUTFILE_H

#include <filesystem>
#include <string_view>

namespace winnow::runtime {

/// Writes all of `bytes`, or returns false with the cause in `errno`.
[[nodiscard]] bool writeAll(int descriptor, std::string_view bytes);

/// Until `commit` succeeds, an earlier file at the path is left as it was. In a cluster, it does
/// nothing but in the first process.
class OutputFile {
public:
  /// Makes the folders on the way.
  explicit OutputFile(std::filesystem::path target);
  OutputFile(const OutputFile &) = delete;
  OutputFile &operator=(const OutputFile &) = delete;
  ~OutputFile();

  void append(std::string_view bytes);
  void commit();

private:
  [[noreturn]] void refuse(int error) const;

  std::filesystem::path path;
  std::filesystem::path draft;
  int descriptor = -1;
  bool isNameless = false;
};

} // namespace winnow::runtime

#endif
