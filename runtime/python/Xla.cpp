#include "runtime/python/Xla.h"

#include "runtime/python/Function.h"

#include <xla/ffi/api/ffi.h>

#include <bit>

namespace winnow::python {
namespace {

namespace ffi = xla::ffi;

WinnowArray viewOf(ffi::AnyBuffer buffer) {
  // In the order of WinnowType.
  constexpr std::array types{ffi::PRED, ffi::S32, ffi::F32, ffi::F64,
                             ffi::S64,  ffi::F16, ffi::BF16};
  const auto *type = std::ranges::find(types, buffer.element_type());
  if (type == types.end())
    return winnow_array(nullptr, WINNOW_BOOL, WINNOW_UNSUPPORTED_TYPE, nullptr);
  const ffi::Span<const std::int64_t> shape = buffer.dimensions();
  return winnow_array(buffer.untyped_data(), static_cast<WinnowType>(type - types.begin()),
                      static_cast<std::int32_t>(shape.size()), shape.begin());
}

ffi::Error execute(std::int64_t address, ffi::Span<const std::int32_t> positions,
                   ffi::RemainingArgs operands, ffi::RemainingRets results) {
  const Function &function = *std::bit_cast<const Function *>(address);
  std::vector<Argument> arguments(function.parameters().size());
  const std::int32_t *position = positions.begin();
  for (std::size_t index = 0; index < operands.size(); ++index)
    arguments[*position++] = viewOf(*operands.get<ffi::AnyBuffer>(index));
  for (std::size_t index = 0; index < results.size(); ++index)
    arguments[*position++] = viewOf(**results.get<ffi::AnyBuffer>(index));

  const Outcome outcome = function.call(arguments);
  if (outcome.status == WINNOW_OK)
    return ffi::Error::Success();
  return ffi::Error::InvalidArgument("Winnow's status " + std::to_string(outcome.status) + ": " +
                                     outcome.message);
}

XLA_FFI_DEFINE_HANDLER(handler, execute,
                       ffi::Ffi::Bind()
                           .Attr<std::int64_t>("function")
                           .Attr<ffi::Span<const std::int32_t>>("positions")
                           .RemainingArgs()
                           .RemainingRets());

} // namespace

void *xlaHandler() { return reinterpret_cast<void *>(handler); }

} // namespace winnow::python
