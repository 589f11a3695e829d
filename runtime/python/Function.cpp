#include "runtime/python/Function.h"

namespace winnow::python {
namespace {

using Passing = Parameter::Passing;

ffi_type *typeOf(const Parameter &parameter) {
  if (parameter.passing != Passing::Number)
    return &ffi_type_pointer;
  if (parameter.type == WINNOW_F32)
    return &ffi_type_float;
  return parameter.type == WINNOW_F64 ? &ffi_type_double : &ffi_type_sint32;
}

bool isOneNumber(const WinnowArray &array, WinnowType type) {
  return array.rank == 0 && array.type == type && array.device == WINNOW_HOST;
}

} // namespace

Function::Function(Entry entry, ErrorOf errorOf, std::vector<Parameter> parameters)
    : entry(entry), errorOf(errorOf), signature(std::move(parameters)), types{&ffi_type_pointer} {
  for (const Parameter &parameter : signature)
    types.push_back(typeOf(parameter));
  ffi_prep_cif(&interface, FFI_DEFAULT_ABI, types.size(), &ffi_type_sint32, types.data());
}

Outcome Function::call(std::span<Argument> arguments) const {
  // libffi takes the address of each value. `none` is the context, and any output left out.
  void *none = nullptr;
  std::vector<void *> addresses(types.size(), static_cast<void *>(&none));
  std::vector<const WinnowArray *> arrays(signature.size());
  for (std::size_t index = 0; index < signature.size(); ++index) {
    const Parameter &parameter = signature[index];
    Argument &argument = arguments[index];
    void *&address = addresses[index + 1];
    if (parameter.passing == Passing::Array) {
      arrays[index] = argument ? &*argument : nullptr;
      address = static_cast<void *>(&arrays[index]);
    } else if (argument && isOneNumber(*argument, parameter.type)) {
      address = parameter.passing == Passing::Number ? argument->data
                                                     : static_cast<void *>(&argument->data);
    } else if (argument || parameter.passing == Passing::Number) {
      // The kernel gets no description of a number, so it cannot check this itself.
      return {WINNOW_BAD_ARGUMENT,
              "`" + parameter.description + "` must be an array of that type with no axes"};
    }
  }
  ffi_arg status = 0;
  ffi_call(&interface, entry, &status, addresses.data());
  if (status == WINNOW_OK)
    return {};
  return {static_cast<WinnowStatus>(status), errorOf(nullptr)};
}

} // namespace winnow::python
