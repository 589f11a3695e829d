// The files of the cache. Processes share them without locks: each appears atomically, and ends
// with a checksum of itself.
#ifndef WINNOW_COMPILER_DRIVER_CACHE_H
#define WINNOW_COMPILER_DRIVER_CACHE_H

#include <filesystem>
#include <optional>
#include <string>

namespace winnow::driver::cache {

std::filesystem::path folder();

/// A file's name is a digest of all that decides its contents, and then an ending.
std::string digest(std::string_view bytes);
/// Stands for the contents of a file that is too large to read at every start.
std::string stampOf(const std::filesystem::path &tool);

/// Nothing, if the file is missing or damaged.
std::optional<std::string> read(const std::filesystem::path &file);
void write(const std::filesystem::path &file, std::string bytes);

void markAsUsed(const std::filesystem::path &file);
/// Removes the files that were used longest ago, once `folder` is full.
void evict(const std::filesystem::path &folder);

} // namespace winnow::driver::cache

#endif
