#include "runtime/modules/Archives.h"

#include <unistd.h>
#include <zip.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <memory>
#include <string>

namespace winnow::runtime {
namespace {

constexpr std::size_t bufferBytes = 1 << 16;

class ZipArchive : public Archive {
public:
  explicit ZipArchive(const char *path) {
    int code = 0;
    archive.reset(zip_open(path, ZIP_RDONLY, &code));
    if (archive)
      return;
    zip_error_t failure;
    zip_error_init_with_code(&failure, code);
    message = zip_error_strerror(&failure);
    zip_error_fini(&failure);
  }

  [[nodiscard]] std::string_view error() const noexcept override { return message; }
  [[nodiscard]] std::size_t size() const noexcept override {
    return zip_get_num_entries(archive.get(), 0);
  }
  [[nodiscard]] std::string_view name(std::size_t member) const noexcept override {
    const char *found = zip_get_name(archive.get(), member, 0);
    return found ? found : "";
  }

  [[nodiscard]] std::size_t byteCount(std::size_t member) const noexcept override {
    zip_stat_t status{};
    zip_stat_index(archive.get(), member, 0, &status);
    return status.size;
  }

  void extract(std::size_t member, int descriptor) noexcept override {
    const std::unique_ptr<zip_file_t, int (*)(zip_file_t *)> file(
        zip_fopen_index(archive.get(), member, 0), zip_fclose);
    if (!file)
      message = zip_strerror(archive.get());
    std::array<char, bufferBytes> buffer;
    const std::size_t stated = byteCount(member);
    std::size_t total = 0;
    for (zip_int64_t count = 1; count > 0 && message.empty();) {
      count = zip_fread(file.get(), buffer.data(), buffer.size());
      if (count < 0)
        message = zip_file_strerror(file.get());
      else if (total += count; total > stated)
        message = "a member is larger than the archive says";
      else if (const ssize_t written = write(descriptor, buffer.data(), count); written != count)
        message = std::strerror(written < 0 ? errno : ENOSPC);
    }
  }

private:
  std::unique_ptr<zip_t, void (*)(zip_t *)> archive{nullptr, zip_discard};
  std::string message;
};

Archive *openArchive(const char *path) noexcept try {
  return new ZipArchive(path);
} catch (const std::bad_alloc &) {
  return nullptr;
}

} // namespace

const ArchiveModule winnow_archives{openArchive};

} // namespace winnow::runtime
