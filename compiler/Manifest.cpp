#include "compiler/Manifest.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

#include <array>

namespace winnow {
namespace {

namespace json = llvm::json;

/// Raise it with any change to this text or to winnow.h that an older caller would misread.
constexpr int format = 1;

json::Array describe(std::span<const KernelArgument> arguments, bool areAllArrays) {
  static constexpr std::array elements{"bool", "i32", "f32", "f64", "i64", "f16", "bf16"};
  json::Array described;
  for (const KernelArgument &argument : arguments) {
    json::Array shape;
    for (const llvm::StringRef size : argument.shape) {
      std::int64_t stated = 0;
      shape.push_back(size.getAsInteger(10, stated) ? json::Value(size) : json::Value(stated));
    }
    described.push_back(json::Object{{"name", argument.name},
                                     {"element", elements.at(argument.type)},
                                     {"shape", std::move(shape)},
                                     {"is_array", areAllArrays || !argument.shape.empty()}});
  }
  return described;
}

} // namespace

std::string libraryManifest(std::span<const ExportedKernel> kernels, Target target) {
  json::Array described;
  for (const ExportedKernel &kernel : kernels)
    described.push_back(json::Object{{"name", kernel.name},
                                     {"symbol", kernel.symbol},
                                     {"comment", kernel.comment},
                                     {"minimizes", kernel.minimizes},
                                     {"inputs", describe(kernel.inputs, false)},
                                     {"outputs", describe(kernel.outputs, target != Target::Cpu)}});
  return llvm::formatv(
      "{0}", json::Value(json::Object{{"format", format}, {"kernels", std::move(described)}}));
}

} // namespace winnow
