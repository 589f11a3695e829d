// Calls an exported kernel whose signature is known only from its library's manifest.
#ifndef WINNOW_RUNTIME_PYTHON_FUNCTION_H
#define WINNOW_RUNTIME_PYTHON_FUNCTION_H

#include "winnow/winnow.h"

#include <ffi.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace winnow::python {

struct Parameter {
  enum class Passing : std::uint8_t { Array, Number, AddressOfNumber };

  std::string description; ///< As in `loss: f32`.
  WinnowType type;
  Passing passing;
};

/// A number is an array with no axes. An output that is not wanted is empty.
using Argument = std::optional<WinnowArray>;

struct Outcome {
  WinnowStatus status = WINNOW_OK;
  std::string message;
};

class Function {
public:
  using Entry = void (*)();
  /// Each library has its own.
  using ErrorOf = decltype(&winnow_context_error);

  Function(Entry entry, ErrorOf errorOf, std::vector<Parameter> parameters);
  Function(const Function &) = delete;

  [[nodiscard]] std::span<const Parameter> parameters() const { return signature; }
  /// Takes an argument for each parameter, and uses the calling thread's context.
  [[nodiscard]] Outcome call(std::span<Argument> arguments) const;

private:
  Entry entry;
  ErrorOf errorOf;
  std::vector<Parameter> signature;
  std::vector<ffi_type *> types;
  mutable ffi_cif interface{}; ///< A call only reads it, but libffi does not say so.
};

} // namespace winnow::python

#endif
