#include "compiler/driver/Headers.h"

#include "compiler/driver/CNames.h"

#include <llvm/ADT/StringExtras.h>

#include <format>

namespace winnow::driver {
namespace {

constexpr std::size_t lineWidth = 100;

/// Both languages' view of one argument.
struct Parameter {
  std::string cDeclaration;
  std::string cxxDeclaration;
  std::string forwarded; ///< What the wrapper passes to the C function.
  std::string description;
};

struct TypeNames {
  std::string_view constant, scalar;
};

TypeNames namesOf(WinnowType type) {
  switch (type) {
  case WINNOW_BOOL:
    return {"WINNOW_BOOL", "int32_t"};
  case WINNOW_I32:
    return {"WINNOW_I32 or WINNOW_I64", "int32_t"};
  case WINNOW_I64:
    return {"WINNOW_I64", "int64_t"};
  case WINNOW_F32:
    return {"WINNOW_F32", "float"};
  case WINNOW_F64:
    return {"WINNOW_F64", "double"};
  case WINNOW_F16:
    return {"WINNOW_F16 (IEEE half precision)", "uint16_t"};
  case WINNOW_BF16:
    return {"WINNOW_BF16 (bfloat16)", "uint16_t"};
  }
  throw std::logic_error("a kernel's argument has no known type");
}

Parameter parameterOf(const KernelArgument &argument, bool isOutput, Target target,
                      NameScope &scope) {
  const std::string name = scope.declare(argument.name);
  const bool isGpuOutput = isOutput && target != Target::Cpu;
  TypeNames type = namesOf(argument.type);
  if (isGpuOutput && argument.type == WINNOW_I32)
    type.constant = "WINNOW_I32"; // A device array cannot be widened on its way out.
  const auto describe = [&](std::string_view kind) {
    return std::format("  {}: {}{}{}", name, kind, argument.meaning.empty() ? "" : "; ",
                       argument.meaning);
  };

  if (!argument.shape.empty() || isGpuOutput)
    return {"const WinnowArray *" + name,
            std::format("const winnow::Array &{}{}", name, isOutput ? " = {}" : ""),
            name + ".get()",
            describe(std::format("[{}] of {}", llvm::join(argument.shape, ", "), type.constant))};
  const std::string declaration = std::format("{} {}{}", type.scalar, isOutput ? "*" : "", name);
  return {declaration, declaration + (isOutput ? " = nullptr" : ""), name,
          describe(argument.type == WINNOW_BOOL ? "0 or 1" : type.scalar)};
}

/// The context, the inputs and the outputs of a kernel, and the text that documents them.
struct Signature {
  Signature(const ExportedKernel &kernel, Target target) : documentation(kernel.comment) {
    NameScope scope;
    const std::string context = scope.declare("context");
    parameters.push_back(
        {"WinnowContext *" + context, "winnow::Context &" + context, context + ".get()", ""});
    const auto add = [&](std::span<const KernelArgument> arguments, bool areOutputs) {
      if (!arguments.empty())
        documentation += areOutputs ? "\n\nOutputs, each optional:" : "\n\nInputs:";
      for (const KernelArgument &argument : arguments) {
        parameters.push_back(parameterOf(argument, areOutputs, target, scope));
        documentation += '\n' + parameters.back().description;
      }
    };
    add(kernel.inputs, false);
    add(kernel.outputs, true);
  }

  /// `head(a, b, ...)`, with one part of each parameter, on one line if that fits.
  [[nodiscard]] std::string list(const std::string &head, std::string Parameter::*part) const {
    const auto parts =
        llvm::map_range(parameters, [&](const Parameter &parameter) { return parameter.*part; });
    const std::string line = std::format("{}({})", head, llvm::join(parts, ", "));
    const std::string indent = '\n' + std::string(head.find_first_not_of(' ') + 4, ' ');
    return line.size() + 2 <= lineWidth
               ? line
               : std::format("{}({}{})", head, indent, llvm::join(parts, "," + indent));
  }

  std::vector<Parameter> parameters;
  std::string documentation;
};

/// Whatever `text` holds, it neither closes the comment nor draws a warning.
std::string comment(llvm::StringRef text) {
  std::string safe;
  for (const char character : text.trim()) {
    const std::string pair{safe.empty() ? ' ' : safe.back(), character};
    if (pair == "*/" || pair == "/*" || pair == "?/")
      safe += ' ';
    const bool isControl = llvm::isASCII(character) && !llvm::isPrint(character);
    safe += isControl && character != '\n' ? ' ' : character;
  }
  std::string block = "/**\n";
  for (const llvm::StringRef line : llvm::split(safe, '\n'))
    block += line.empty() ? " *\n" : " * " + line.str() + '\n';
  return block + " */\n";
}

/// What a caller must know about kernels that run on a GPU.
std::string gpuUsage(Target target) {
  if (target == Target::Cpu)
    return "";
  const bool isCuda = target == Target::Cuda;
  std::string usage = std::format(
      "\n\nThese kernels run on {0}, whose driver is loaded by the first call.\n\n"
      "An array marked {1} is used in place, so its rows must be contiguous. A call\n"
      "with only such arrays queues its work on the {2} given to {3},\n"
      "and returns at once. A fault in the data is then reported by winnow_context_finish.\n"
      "A call with an array in host memory copies it, waits, and reports faults itself.\n"
      "A scalar output is an array of shape [].",
      isCuda ? "CUDA" : "OpenCL", isCuda ? "WINNOW_CUDA" : "WINNOW_OPENCL",
      isCuda ? "stream" : "queue",
      isCuda ? "winnow_context_use_cuda" : "winnow_context_use_opencl");
  if (isCuda)
    usage += "\n\nBefore capturing a call in a CUDA graph, make it once with the same context and\n"
             "arguments, so that it has nothing left to load or allocate. Scalar inputs are fixed\n"
             "at capture, and the context must outlive the graph.";
  return usage;
}

std::string headerFile(const LibraryInterface &library, std::string_view ending,
                       std::string_view usage, std::string_view body) {
  const std::string about = library.comment.empty() ? "" : library.comment + "\n\n";
  return std::format("{0}#ifndef WINNOW_KERNELS_{1}_{2}\n#define WINNOW_KERNELS_{1}_{2}\n\n"
                     "{3}\n#endif\n",
                     comment(std::format("{}Made by `winnow lib` from {}. Do not edit.\n\n{}{}",
                                         about, library.specName, usage, gpuUsage(library.target))),
                     library.name, ending, body);
}

} // namespace

std::string cHeader(const LibraryInterface &library) {
  std::string body =
      "#include \"winnow/winnow.h\"\n\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n";
  for (const ExportedKernel &kernel : library.kernels) {
    const Signature signature(kernel, library.target);
    body += std::format("{}{};\n\n", comment(signature.documentation),
                        signature.list("WinnowStatus " + kernel.symbol, &Parameter::cDeclaration));
  }
  body += "#ifdef __cplusplus\n}\n#endif\n";
  return headerFile(
      library, "H",
      std::format(
          "Link with {}, {}-lm and -lpthread.\n\n"
          "Each function returns WINNOW_OK, or else a status that winnow_context_error explains.\n"
          "The context may be NULL, and so may any output that you do not want. In a shape, a\n"
          "name stands for the same size throughout a call, and _ for any size.",
          library.fileName, library.target == Target::Cpu ? "" : "-ldl, "),
      body);
}

std::string cxxHeader(const LibraryInterface &library) {
  const std::string space = NameScope().declare(library.name);
  std::string body =
      std::format("#include \"{}.h\"\n#include \"winnow/winnow.hpp\"\n\nnamespace {} {{\n\n",
                  library.name, space);
  NameScope functions;
  for (const ExportedKernel &kernel : library.kernels) {
    const Signature signature(kernel, library.target);
    body += std::format(
        "{}{} {{\n{});\n}}\n\n", comment(signature.documentation),
        signature.list("inline void " + functions.declare(kernel.name), &Parameter::cxxDeclaration),
        signature.list("  context.check(::" + kernel.symbol, &Parameter::forwarded));
  }
  body += std::format("}} // namespace {}\n", space);
  return headerFile(library, "HPP",
                    std::format("Each function calls its namesake in {}.h, and throws a "
                                "winnow::Error if that fails.",
                                library.name),
                    body);
}

} // namespace winnow::driver
