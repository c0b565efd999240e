#include "tensorflow/core/cuda/device/driver.h"

#include <atomic>
#include <memory>

namespace rillflow::cuda {
namespace {

std::atomic<Error*> kept_failure = nullptr;

}  // namespace

std::string Explain(CUresult result) {
  const char *name = nullptr, *meaning = nullptr;
  if (RF_IMPORT(DriverLibrary, cuGetErrorName)(result, &name) != CUDA_SUCCESS ||
      RF_IMPORT(DriverLibrary, cuGetErrorString)(result, &meaning) != CUDA_SUCCESS) {
    return StrCat("CUDA error ", static_cast<int>(result));
  }
  return StrCat(name, " (", meaning, ")");
}

void Check(CUresult result, const char* call) {
  if (result == CUDA_SUCCESS) return;
  Throw(result == CUDA_ERROR_OUT_OF_MEMORY ? Code::kResourceExhausted : Code::kInternal, call,
        " failed with ", Explain(result),
        result == CUDA_ERROR_NOT_INITIALIZED
            ? ". A process cannot use a GPU after being forked from one that has used it"
            : "");
}

void KeepFailure(const Error& error) { delete kept_failure.exchange(new Error(error)); }

void ThrowKeptFailure() {
  if (const std::unique_ptr<Error> error{kept_failure.exchange(nullptr)}) throw *error;
}

}  // namespace rillflow::cuda
