// Taking the GIL from the core, on any thread and at any time of the process's life.
#pragma once

#include <Python.h>

#include "tensorflow/core/platform/forks/forks.h"

namespace rillflow::python {

// Holds the GIL for a scope. Once Python is ending, only the main thread gets it, and the others
// wait for the end of the process.
class InterpreterLock {
 public:
  InterpreterLock();
  ~InterpreterLock() { PyGILState_Release(state_); }

 private:
  // Whoever forks has the GIL, and must not wait for this thread.
  const IdleScope idle_;
  PyGILState_STATE state_;
};

bool HoldsInterpreterLock();

// Whether this is the thread that runs signal handlers and ends the interpreter.
bool IsMainThread();

}  // namespace rillflow::python
