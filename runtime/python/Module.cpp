// `winnow._native`, which _native.pyi describes. It keeps to Python's stable ABI.
#include <Python.h>

#include "runtime/python/Function.h"
#include "runtime/python/Xla.h"
#include "winnow/dlpack.h"

#include <bit>
#include <cstring>
#include <memory>

namespace winnow::python {
namespace {

constexpr const char *functionName = "winnow.Function";

Function *functionIn(PyObject *capsule) {
  return static_cast<Function *>(PyCapsule_GetPointer(capsule, functionName));
}

PyObject *describe(PyObject * /*module*/, PyObject *arguments) try {
  Py_ssize_t entry = 0;
  Py_ssize_t errorOf = 0;
  PyObject *list = nullptr;
  if (!PyArg_ParseTuple(arguments, "nnO!", &entry, &errorOf, &PyList_Type, &list))
    return nullptr;
  std::vector<Parameter> parameters(PyList_Size(list));
  for (Py_ssize_t index = 0; Parameter &parameter : parameters) {
    const char *description = nullptr;
    if (!PyArg_ParseTuple(PyList_GetItem(list, index++), "sib", &description, &parameter.type,
                          &parameter.passing))
      return nullptr;
    parameter.description = description;
  }
  auto *function = new Function(std::bit_cast<Function::Entry>(entry),
                                std::bit_cast<Function::ErrorOf>(errorOf), std::move(parameters));
  // Like its library, it is never freed: XLA may still be calling it as Python exits.
  PyObject *capsule = PyCapsule_New(function, functionName, nullptr);
  return Py_BuildValue("NN", capsule, PyLong_FromVoidPtr(function));
} catch (const std::bad_alloc &) {
  return PyErr_NoMemory();
}

template <typename Managed>
Argument tensorIn(PyObject *capsule, const char *name) {
  if (!PyCapsule_IsValid(capsule, name))
    return std::nullopt;
  return winnow_from_dlpack(
      &static_cast<Managed *>(PyCapsule_GetPointer(capsule, name))->dl_tensor);
}

/// A capsule is not consumed, so it frees its tensor itself.
Argument argumentIn(PyObject *word, const Parameter &parameter) {
  if (!PyBytes_Check(word)) {
    const Argument tensor = tensorIn<DLManagedTensor>(word, "dltensor");
    return tensor ? tensor : tensorIn<DLManagedTensorVersioned>(word, "dltensor_versioned");
  }
  if (PyBytes_Size(word) != sizeof(WinnowArray))
    return winnow_scalar(PyBytes_AsString(word), parameter.type);
  WinnowArray array;
  std::memcpy(&array, PyBytes_AsString(word), sizeof array);
  return array;
}

PyObject *call(PyObject * /*module*/, PyObject *given) try {
  PyObject *capsule = nullptr;
  PyObject *words = nullptr;
  if (!PyArg_ParseTuple(given, "OO!", &capsule, &PyTuple_Type, &words))
    return nullptr;
  const Function *function = functionIn(capsule);
  if (!function)
    return nullptr;
  std::vector<Argument> arguments(function->parameters().size());
  for (Py_ssize_t index = 0; const Parameter &parameter : function->parameters()) {
    PyObject *word = PyTuple_GetItem(words, index);
    if (!word)
      return nullptr;
    arguments[index++] = argumentIn(word, parameter);
  }

  const Outcome outcome = [&] {
    const std::unique_ptr<PyThreadState, void (*)(PyThreadState *)> othersMayRun(
        PyEval_SaveThread(), PyEval_RestoreThread);
    return function->call(arguments);
  }();
  if (outcome.status == WINNOW_OK)
    return Py_NewRef(Py_None); // `Py_RETURN_NONE` takes no reference, which is wrong before 3.12.
  return Py_BuildValue("iy", outcome.status, outcome.message.c_str());
} catch (const std::bad_alloc &) {
  return PyErr_NoMemory();
}

PyObject *handlerCapsule(PyObject * /*module*/, PyObject * /*none*/) {
  return PyCapsule_New(xlaHandler(), nullptr, nullptr);
}

} // namespace
} // namespace winnow::python

// NOLINTNEXTLINE(readability-identifier-naming): Python names it.
PyMODINIT_FUNC PyInit__native() {
  using namespace winnow::python;
  static PyMethodDef methods[] = {{"describe", describe, METH_VARARGS, nullptr},
                                  {"call", call, METH_VARARGS, nullptr},
                                  {"xla_handler", handlerCapsule, METH_NOARGS, nullptr},
                                  {}};
  static PyModuleDef definition{
      PyModuleDef_HEAD_INIT, "winnow._native", nullptr, 0, methods, {}, {}, {}, {}};
  return PyModuleDef_Init(&definition);
}
