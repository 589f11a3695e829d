#include "runtime/gpu/Device.h"

#include <algorithm>
#include <cstring>

namespace winnow::runtime {

WinnowStatus Device::load(const char *source, const char *name) {
  if (!modules.makeRoom() || !functions.makeRoom())
    return context.failToAllocate();
  const Module *module = std::ranges::find(modules, source, &Module::source);
  if (module == modules.end()) {
    Module compiled{source, nullptr};
    if (const WinnowStatus status = compile(compiled))
      return status;
    module = &modules.add(compiled);
  }
  Function function{source, name, nullptr, 0};
  if (const WinnowStatus status = find(*module, function))
    return status;
  functions.add(function);
  return WINNOW_OK;
}

WinnowStatus Device::run(const char *source, const char *name, const Geometry &geometry,
                         std::span<const Argument> arguments) {
  if (geometry.sharedBytes > sharedMemoryLimit)
    return fail("a kernel needs ", geometry.sharedBytes,
                " bytes of shared memory, but the device has ", sharedMemoryLimit);

  Function *function = std::ranges::find_if(functions, [&](const Function &known) {
    return known.source == source && std::strcmp(known.name, name) == 0;
  });
  if (function == functions.end()) {
    if (const WinnowStatus status = load(source, name))
      return status;
    function = functions.end() - 1;
  }
  if (geometry.sharedBytes > function->sharedBytes) {
    if (const WinnowStatus status = allowSharedMemory(*function, geometry.sharedBytes))
      return status;
    function->sharedBytes = geometry.sharedBytes;
  }
  return launch(*function, geometry, arguments);
}

} // namespace winnow::runtime
