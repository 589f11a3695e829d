// Loads a GPU's driver at run time, so that a program builds and starts without one.
#ifndef WINNOW_RUNTIME_GPU_DRIVER_H
#define WINNOW_RUNTIME_GPU_DRIVER_H

#include <dlfcn.h>

namespace winnow::runtime {

/// The base of a table of functions, each declared with WINNOW_IMPORT. A driver is never unloaded,
/// since its threads outlive its users.
class Driver {
public:
  explicit Driver(const char *file) : library(dlopen(file, RTLD_NOW | RTLD_LOCAL)) {}

  [[nodiscard]] bool isLoaded() const { return library != nullptr; }
  /// The name of a function that the driver lacks, or null.
  [[nodiscard]] const char *missingFunction() const { return missing; }

protected:
  void *find(const char *name) {
    void *function = library ? dlsym(library, name) : nullptr;
    if (!function)
      missing = name;
    return function;
  }

private:
  void *library;
  const char *missing = nullptr;
};

// The name is expanded before it is quoted, so that the symbol is the version which the vendor's
// header declares: `cuMemAlloc` stands for `cuMemAlloc_v2`.
#define WINNOW_QUOTE(name) #name
#define WINNOW_IMPORT(name)                                                                        \
  decltype(&::name) const name = reinterpret_cast<decltype(&::name)>(find(WINNOW_QUOTE(name)))

} // namespace winnow::runtime

#endif
