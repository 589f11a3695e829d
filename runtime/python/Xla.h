// Makes every kernel a custom call of XLA, and so an operation of JAX.
#ifndef WINNOW_RUNTIME_PYTHON_XLA_H
#define WINNOW_RUNTIME_PYTHON_XLA_H

namespace winnow::python {

/// Its attribute `function` is the address of a `Function`, and `positions` says which parameter
/// each operand and then each result stands for. An error's message starts with its status.
void *xlaHandler();

} // namespace winnow::python

#endif
