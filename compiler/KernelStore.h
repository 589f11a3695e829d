// Where object code can be kept from one compilation to the next.
#ifndef WINNOW_COMPILER_KERNELSTORE_H
#define WINNOW_COMPILER_KERNELSTORE_H

#include <optional>
#include <string>
#include <string_view>

namespace winnow {

/// A kernel's symbol follows from all that it computes. Threads share the store.
class KernelStore {
public:
  virtual ~KernelStore() = default;

  [[nodiscard]] virtual std::optional<std::string> find(std::string_view symbol) const = 0;
  virtual void keep(std::string_view symbol, const std::string &object) const = 0;
};

} // namespace winnow

#endif
