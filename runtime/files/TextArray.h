// Reads an NPY vector of text, such as NumPy makes of a list of class names.
#ifndef WINNOW_RUNTIME_FILES_TEXTARRAY_H
#define WINNOW_RUNTIME_FILES_TEXTARRAY_H

#include "runtime/files/ArrayHeader.h"

namespace winnow::runtime {

inline bool holdsTexts(const ArrayHeader &header) {
  return header.type.starts_with('U') || header.type.starts_with('S');
}

/// The rest of `file`, in UTF-8.
std::vector<std::string> readTexts(InputFile &file, const ArrayHeader &header);

} // namespace winnow::runtime

#endif
