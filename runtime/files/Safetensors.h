// Saved arrays. Numbers are the tensors of a safetensors file, and text is in its metadata.
#ifndef WINNOW_RUNTIME_FILES_SAFETENSORS_H
#define WINNOW_RUNTIME_FILES_SAFETENSORS_H

#include "runtime/files/InputFile.h"
#include "runtime/files/OutputTable.h"

#include <nlohmann/json.hpp>

#include <map>

namespace winnow::runtime {

/// `notes` are further entries of the metadata.
void writeSafetensors(const std::filesystem::path &path, const OutputColumns &columns,
                      const TextStore &texts, const std::map<std::string, std::string> &notes = {});

class SavedFile {
public:
  /// The most axes that `load` gives.
  static constexpr int maxRank = 3;

  /// Refuses a file that is damaged, or in a later format.
  explicit SavedFile(const char *path);

  /// Gives `tensor` the field, which must have `rank` axes, behind axes of size 1 that make up
  /// `maxRank`. `Target` is double or std::int32_t.
  template <typename Target>
  void load(WinnowContext &context, const std::string &name, int rank, Tensor &tensor) const;
  /// Gives `tensor` the field, in the type of `like`. It must have the shape of `like`.
  void loadLike(WinnowContext &context, const std::string &name, const Tensor &like,
                Tensor &tensor) const;
  [[nodiscard]] std::vector<std::string> loadTexts(const std::string &name) const;
  /// An entry of the metadata, or the empty text.
  [[nodiscard]] std::string note(const char *key) const { return metadata.value(key, ""); }

private:
  struct Field {
    WinnowType type;
    std::vector<std::size_t> shape;
    std::string_view bytes;

    template <typename Target>
    void convertTo(std::span<Target> elements) const;
  };

  /// Its type must not come after `widest` in WinnowType.
  [[nodiscard]] Field field(const std::string &name, WinnowType widest) const;
  [[noreturn]] void refuse(std::string_view cause) const;
  [[noreturn]] void refuseField(const std::string &name) const;

  InputFile file;
  nlohmann::json tensors;
  nlohmann::json metadata;
  std::string_view data;
};

} // namespace winnow::runtime

#endif
