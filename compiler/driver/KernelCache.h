// Keeps the object code of each kernel, so that an edited spec compiles only those that changed.
#ifndef WINNOW_COMPILER_DRIVER_KERNELCACHE_H
#define WINNOW_COMPILER_DRIVER_KERNELCACHE_H

#include "compiler/KernelStore.h"
#include "compiler/driver/Installation.h"

#include <mutex>

namespace winnow::driver {

/// It only saves time, so it does without a folder that cannot be used.
class KernelCache : public KernelStore {
public:
  explicit KernelCache(const Installation &installation);

  [[nodiscard]] std::optional<std::string> find(std::string_view symbol) const override;
  void keep(std::string_view symbol, const std::string &object) const override;

private:
  [[nodiscard]] std::filesystem::path fileOf(std::string_view symbol) const;

  std::string compiler;
  mutable std::once_flag evicted;
};

} // namespace winnow::driver

#endif
