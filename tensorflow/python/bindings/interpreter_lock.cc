#include "tensorflow/python/bindings/interpreter_lock.h"

#include <pthread.h>
#include <unistd.h>
#include <unwind.h>

#include "tensorflow/python/bindings/boundary.h"

namespace rillflow::python {
namespace {

pthread_t main_thread;

[[noreturn]] void WaitForEndOfProcess() {
  while (true) pause();
}

RF_BINDINGS(InterpreterLife) {
  main_thread =
      py::module_::import("threading").attr("main_thread")().attr("ident").cast<pthread_t>();
  AtFork(nullptr, nullptr, [] { main_thread = pthread_self(); });
  Py_AtExit(PauseForExit);
}

}  // namespace

InterpreterLock::InterpreterLock() {
  if (!Py_IsInitialized() && !IsMainThread()) WaitForEndOfProcess();
  state_ = PyGILState_Ensure();
}

// After Python's end, PyGILState_Check says yes to every thread.
bool HoldsInterpreterLock() { return PyGILState_Check() && Py_IsInitialized(); }

bool IsMainThread() { return pthread_equal(pthread_self(), main_thread); }

// At exit, older Pythons end a daemon thread that asks for the GIL by unwinding it. That
// would run our destructors without the GIL, and any call into Python can start it. So the linker
// gives the extension's frames this personality routine, which stops at the first of them.
extern "C" _Unwind_Reason_Code __real___gxx_personality_v0(int, _Unwind_Action,
                                                           _Unwind_Exception_Class,
                                                           _Unwind_Exception*, _Unwind_Context*);
extern "C" _Unwind_Reason_Code __wrap___gxx_personality_v0(int version, _Unwind_Action actions,
                                                           _Unwind_Exception_Class kind,
                                                           _Unwind_Exception* exception,
                                                           _Unwind_Context* context) {
  if (actions & _UA_FORCE_UNWIND) WaitForEndOfProcess();
  return __real___gxx_personality_v0(version, actions, kind, exception, context);
}

}  // namespace rillflow::python
