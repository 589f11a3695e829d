// What a spec is compiled into, as its callers see it.
#ifndef WINNOW_COMPILER_INTERFACE_H
#define WINNOW_COMPILER_INTERFACE_H

#include "winnow/winnow.h"

#include <cstdint>
#include <string>
#include <vector>

namespace winnow {

enum class Product : std::uint8_t {
  Program,       ///< `winnow_main` and `winnow_manifest`, from the spec's statements.
  GradientCheck, ///< A program that compares the spec's gradients with finite differences.
  Library,       ///< A C function for each `export kernel`.
};

enum class Target : std::uint8_t { Cpu = WINNOW_HOST, Cuda = WINNOW_CUDA, OpenCl = WINNOW_OPENCL };

/// An argument of an exported kernel. An array is passed as `const WinnowArray *`. A scalar input
/// is passed by value (a bool as int32_t), and a scalar output as a pointer to its type. Any output
/// may be null. On a GPU a scalar output is an array of rank 0.
struct KernelArgument {
  std::string name;
  WinnowType type;
  std::vector<std::string> shape; ///< Numbers, names of sizes, or `_`. Empty for a scalar.
  std::string meaning;            ///< A phrase for the header's comment; may be empty.
};

/// `WinnowStatus symbol(WinnowContext *, inputs..., outputs...)`
struct ExportedKernel {
  std::string name;
  std::string symbol;
  std::string comment;
  std::vector<KernelArgument> inputs;
  std::vector<KernelArgument> outputs;
  bool minimizes = false; ///< If so, the last input scales the gradient.
};

} // namespace winnow

#endif
