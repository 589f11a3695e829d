#include "runtime/modules/Load.h"

#include "runtime/support/Failure.h"
#include "runtime/support/Formatted.h"

#include <dlfcn.h>

namespace winnow::runtime {

// Null in a program for the CPU.
extern "C" [[gnu::weak]] WinnowStatus winnow_gpu_begin(WinnowContext *, std::int32_t);

namespace {

void *openModule(std::string_view name) {
  // The version keeps a program from loading a module with another interface.
  return dlopen(formatted("libwinnow_{}-" WINNOW_VERSION ".so", name).c_str(), RTLD_LAZY);
}

/// A process has one shared C++ library. A GPU's driver may bring the system's, which can be too
/// old for the modules, so the smaller module gets in first.
[[gnu::constructor]] void precedeDrivers() {
  if (winnow_gpu_begin)
    openModule("patterns");
}

} // namespace

const void *findModule(std::string_view name, std::string_view purpose) {
  void *library = openModule(name);
  const void *module = library ? dlsym(library, formatted("winnow_{}", name).c_str()) : nullptr;
  if (!module)
    fail("{} need a part of Winnow that cannot be loaded ({}); add the folder that has that file "
         "to LD_LIBRARY_PATH. Winnow's own are in lib/winnow of an installation",
         purpose, dlerror());
  return module;
}

} // namespace winnow::runtime
