#include "compiler/driver/KernelCache.h"

#include "compiler/driver/Cache.h"
#include "compiler/driver/Failure.h"

namespace winnow::driver {

KernelCache::KernelCache(const Installation &installation)
    : compiler(cache::stampOf(installation.compiler())) {}

std::filesystem::path KernelCache::fileOf(std::string_view symbol) const {
  return cache::folder() / "kernels" / (cache::digest(std::string(symbol) + compiler) + ".kernel");
}

std::optional<std::string> KernelCache::find(std::string_view symbol) const try {
  const std::filesystem::path file = fileOf(symbol);
  cache::markAsUsed(file);
  return cache::read(file);
} catch (const FileError &) {
  return std::nullopt;
}

void KernelCache::keep(std::string_view symbol, const std::string &object) const try {
  const std::filesystem::path file = fileOf(symbol);
  std::call_once(evicted, cache::evict, file.parent_path());
  cache::write(file, object);
} catch (const FileError &) {
  return;
}

} // namespace winnow::driver
