// Finds an array in an NPZ file, which is a zip archive of NPY files.
#ifndef WINNOW_RUNTIME_FILES_NPZ_H
#define WINNOW_RUNTIME_FILES_NPZ_H

#include <optional>
#include <string>

namespace winnow::runtime {

struct NpzArray {
  /// What a path such as `data.npz:x` names. `data.npz` alone names the file's only array.
  static std::optional<NpzArray> at(const std::string &path);

  /// The descriptor of a copy of its NPY file in memory, which the caller closes.
  [[nodiscard]] int extract() const;

  std::string archive;
  std::string name;
};

} // namespace winnow::runtime

#endif
