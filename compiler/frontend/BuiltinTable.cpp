#include "compiler/frontend/BuiltinTable.h"

namespace winnow::frontend {

void defineBuiltins(Evaluator &evaluator, Scope &scope, llvm::ArrayRef<BuiltinEntry> table) {
  for (const BuiltinEntry &builtin : table) {
    auto apply = [&evaluator, &builtin](const Arguments &arguments) {
      std::vector<Object> inputs;
      for (const auto &[value, name] : arguments) {
        if (!name.text.empty())
          evaluator.fail("`{0}` takes its arguments by position, not by name", builtin.name);
        inputs.push_back(value);
      }
      if (inputs.size() < builtin.fewest || inputs.size() > builtin.most)
        evaluator.fail("`{0}` takes {1}{2} argument{3}, not {4}", builtin.name,
                       builtin.fewest < builtin.most
                           ? std::to_string(builtin.fewest) +
                                 (builtin.most == builtin.fewest + 1 ? " or " : " to ")
                           : "",
                       builtin.most, builtin.most == 1 ? "" : "s", inputs.size());
      return builtin.apply(evaluator, inputs);
    };
    scope.define(builtin.name, Function{.name = builtin.name, .apply = apply});
  }
}

} // namespace winnow::frontend
