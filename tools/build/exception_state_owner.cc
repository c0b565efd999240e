// Linked into libtensorflow.so. See exception_state_borrower.cc.

#include <cxxabi.h>

namespace rillflow {

abi::__cxa_eh_globals* ExceptionState() noexcept { return abi::__cxa_get_globals(); }

}  // namespace rillflow
