// Whole files in and out. Each function throws a FileError.
#ifndef WINNOW_COMPILER_DRIVER_FILES_H
#define WINNOW_COMPILER_DRIVER_FILES_H

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace winnow::driver {

enum class FileKind : std::uint8_t { Plain, Executable };

std::string readFile(const std::filesystem::path &path);

/// Makes missing folders. Others see the old file or the whole new one, never a part.
void writeFile(const std::filesystem::path &path, std::string_view bytes,
               FileKind kind = FileKind::Plain);

} // namespace winnow::driver

#endif
