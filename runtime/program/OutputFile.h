// Writes a file whole or not at all.
#ifndef WINNOW_RUNTIME_PROGRAM_OUTPUTFILE_H
#define WINNOW_RUNTIME_PROGRAM_OUTPUTFILE_H

#include <filesystem>
#include <string_view>

namespace winnow::runtime {

/// Makes the folders on the way. If anything fails, an earlier file at `path` is left as it was.
void writeFile(const std::filesystem::path &path, std::string_view contents);

} // namespace winnow::runtime

#endif
