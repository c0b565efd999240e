// Lets the core release the GIL, notice Ctrl-C and find the user's line.
#include <time.h>

#include "tensorflow/core/platform/file_signals.h"
#include "tensorflow/core/runtime/host_language.h"
#include "tensorflow/python/bindings/boundary.h"
#include "tensorflow/python/bindings/interpreter_lock.h"

namespace rillflow::python {
namespace {

PythonName is_own_file("framework.source_files", "is_own_file");

// Looking for signals takes the GIL, for which a busy Python thread makes us wait 5 ms. So a call
// looks only once it has lasted this long, and a shorter one is never cut in two.
constexpr int64_t kMillisecondsBetweenChecks = 200;
// The main thread's own. Zero until a call first asks.
int64_t next_signal_check = 0;

void* Suspend() {
  if (!HoldsInterpreterLock()) return nullptr;
  if (IsMainThread()) next_signal_check = 0;
  void* const token = PyEval_SaveThread();
  SetBusy(true);
  return token;
}

// Being noexcept gives it the personality routine that stops a daemon thread at exit.
void Resume(void* token) noexcept {
  SetBusy(false);
  PyEval_RestoreThread(static_cast<PyThreadState*>(token));
}

void HandleSignals() {
  if (!IsMainThread() || !Py_IsInitialized()) return;
  const InterpreterLock gil;
  if (PyErr_CheckSignals() < 0) throw py::error_already_set();
}

void CheckInterrupt() {
  OfferPause();
  if (!IsMainThread()) return;
  timespec time;
  clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
  const int64_t now = time.tv_sec * 1000 + time.tv_nsec / 1'000'000;
  if (now < next_signal_check) return;
  if (std::exchange(next_signal_check, now + kMillisecondsBetweenChecks) != 0) HandleSignals();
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
  if (!HoldsInterpreterLock()) return nullptr;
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

RF_BINDINGS(Hooks) {
  host_language = {Suspend, Resume, CheckInterrupt, CurrentOrigin};
  files::handle_signals = HandleSignals;
}

}  // namespace
}  // namespace rillflow::python
