// Linked into every library that links to libtensorflow.so.
//
// Each of our libraries holds a private copy of the C++ runtime, and each copy would keep its own
// record of the exceptions in flight. These definitions replace that record with the core's, so
// that `throw;`, std::current_exception and std::uncaught_exceptions work across the boundary.

#include <cxxabi.h>

namespace rillflow {
abi::__cxa_eh_globals* ExceptionState() noexcept;
}  // namespace rillflow

namespace __cxxabiv1 {

extern "C" __cxa_eh_globals* __cxa_get_globals() noexcept { return rillflow::ExceptionState(); }
extern "C" __cxa_eh_globals* __cxa_get_globals_fast() noexcept { return __cxa_get_globals(); }

}  // namespace __cxxabiv1
