#include "compiler/driver/Archive.h"

#include "compiler/driver/Files.h"

#include <llvm/Object/ArchiveWriter.h>

#include <format>

namespace winnow::driver {
namespace {

void orThrow(llvm::Error error) {
  if (error)
    throw std::runtime_error("archiving failed: " + llvm::toString(std::move(error)));
}

template <typename Value>
Value orThrow(llvm::Expected<Value> result) {
  orThrow(result.takeError());
  return std::move(*result);
}

} // namespace

std::string makeArchive(std::string_view name, std::span<const std::string> objects,
                        const Installation &installation) {
  // Members only refer to their names and bytes.
  std::vector<std::string> names(objects.size());
  std::vector<llvm::NewArchiveMember> members;
  for (std::size_t i = 0; i < objects.size(); ++i) {
    names[i] = std::format("{}.{}.o", name, i);
    members.emplace_back(llvm::MemoryBufferRef(objects[i], names[i]));
  }

  const std::string runtimeBytes = readFile(installation.coreRuntime());
  const auto runtime = orThrow(llvm::object::Archive::create({runtimeBytes, "the runtime"}));
  llvm::Error error = llvm::Error::success();
  for (const llvm::object::Archive::Child &child : runtime->children(error))
    members.emplace_back(orThrow(child.getMemoryBufferRef()));
  orThrow(std::move(error));

  return orThrow(llvm::writeArchiveToBuffer(members, llvm::SymtabWritingMode::NormalSymtab,
                                            llvm::object::Archive::K_GNU, /*Deterministic=*/true,
                                            /*Thin=*/false))
      ->getBuffer()
      .str();
}

} // namespace winnow::driver
