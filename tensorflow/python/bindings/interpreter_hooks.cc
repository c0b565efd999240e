// Lets the core release the GIL, notice Ctrl-C and find the user's line.
#include <unistd.h>

#include "tensorflow/core/runtime/host_language.h"
#include "tensorflow/python/bindings/boundary.h"

namespace rillflow::python {
namespace {

PythonName is_own_file("framework.source_files", "is_own_file");

void* Suspend() { return PyGILState_Check() ? PyEval_SaveThread() : nullptr; }

void Resume(void* token) {
  try {
    PyEval_RestoreThread(static_cast<PyThreadState*>(token));
  } catch (...) {
    // At exit, Python ends a daemon thread by unwinding it, which would run destructors without
    // the GIL. The thread waits for the end of the process instead.
    while (true) pause();
  }
}

void CheckInterrupt() {
  const py::gil_scoped_acquire gil;
  if (PyErr_CheckSignals() < 0) throw py::error_already_set();
}

std::string Encode(PyObject* text) {
  return Own(PyUnicode_AsEncodedString(text, "utf-8", "backslashreplace")).cast<std::string>();
}

bool IsOwnFile(PyObject* file) {
  static PyObject* known = PyDict_New();
  if (PyObject* answer = PyDict_GetItem(known, file)) return answer == Py_True;
  // Only our own files are remembered, since there is no end to the names of notebook cells.
  const bool is_own = (*is_own_file)(py::handle(file)).is(py::handle(Py_True));
  if (is_own) PyDict_SetItem(known, file, Py_True);
  return is_own;
}

Ref<Origin> CurrentOrigin() {
  if (!PyGILState_Check()) return nullptr;
  auto as_object = [](auto* object) { return reinterpret_cast<PyObject*>(object); };
  auto held = py::reinterpret_borrow<py::object>(as_object(PyEval_GetFrame()));
  while (held) {
    auto* frame = reinterpret_cast<PyFrameObject*>(held.ptr());
    const py::object code_object = Own(as_object(PyFrame_GetCode(frame)));
    const auto* code = reinterpret_cast<PyCodeObject*>(code_object.ptr());
    if (!IsOwnFile(code->co_filename)) {
      return MakeRef<Origin>(Encode(code->co_filename), PyFrame_GetLineNumber(frame),
                             Encode(code->co_name));
    }
    held = py::reinterpret_steal<py::object>(as_object(PyFrame_GetBack(frame)));
  }
  return nullptr;
}

RF_BINDINGS(Hooks) { host_language = {Suspend, Resume, CheckInterrupt, CurrentOrigin}; }

}  // namespace
}  // namespace rillflow::python
