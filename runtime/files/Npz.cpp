#include "runtime/files/Npz.h"

#include "runtime/modules/Archives.h"
#include "runtime/modules/Load.h"
#include "runtime/support/Failure.h"
#include "runtime/support/Format.h"
#include "runtime/support/Room.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>

namespace winnow::runtime {

std::optional<NpzArray> NpzArray::at(const std::string &path) {
  if (path.ends_with(".npz"))
    return NpzArray{path, ""};
  constexpr std::string_view joint = ".npz:";
  const std::size_t found = path.rfind(joint);
  if (found == std::string::npos)
    return std::nullopt;
  return NpzArray{path.substr(0, found + joint.size() - 1), path.substr(found + joint.size())};
}

int NpzArray::extract() const {
  static const auto &module = loadModule<ArchiveModule>("archives", "NPZ files");
  const std::unique_ptr<Archive> zip(module.open(archive.c_str()));
  if (!zip)
    throw std::bad_alloc();
  if (!zip->error().empty())
    fail("cannot read {}: {}", archive, zip->error());

  std::vector<std::string> names(zip->size());
  for (std::size_t member = 0; member < names.size(); ++member)
    names[member] = std::filesystem::path(zip->name(member)).replace_extension();
  if (names.empty())
    fail("{}: the file holds no array", archive);
  if (name.empty() && names.size() > 1)
    fail("{0}: the file holds the arrays {1}; choose one, as in {0}:{2}", archive,
         formatNames(names), names.front());
  const auto chosen = name.empty() ? names.begin() : std::ranges::find(names, name);
  if (chosen == names.end())
    fail("{}: there is no array {}; the file has {}", archive, formatName(name),
         formatNames(names));

  if (zip->byteCount(chosen - names.begin()) > roomForFile())
    fail("cannot read {}: {}", archive, lackOfRoom());
  const int copy = memfd_create("npy", MFD_CLOEXEC);
  if (copy < 0)
    fail("cannot read {}: {}", archive, std::strerror(errno));
  zip->extract(chosen - names.begin(), copy);
  if (!zip->error().empty()) {
    close(copy);
    fail("cannot read {}: {}", archive, zip->error());
  }
  lseek(copy, 0, SEEK_SET);
  return copy;
}

} // namespace winnow::runtime
