// Checked calls of the CUDA driver.
#pragma once

#include <cuda.h>

#include "tensorflow/core/cuda/device/library.h"
#include "tensorflow/core/platform/errors.h"

namespace rillflow::cuda {

// As "CUDA_ERROR_NO_DEVICE (no CUDA-capable device is detected)".
std::string Explain(CUresult result);

// Throws a resource-exhausted error for want of memory, and an internal one for any other failure.
void Check(CUresult result, const char* call);

#define RF_DRIVER(function, ...) \
  ::rillflow::cuda::Check(RF_IMPORT(DriverLibrary, function)(__VA_ARGS__), #function)

// For destructors: a failure is kept, for ThrowKeptFailure to report at the next wait for a device.
void KeepFailure(const Error& error);
void ThrowKeptFailure();

void WithoutThrowing(auto clean_up) noexcept {
  try {
    clean_up();
  } catch (const Error& error) {
    KeepFailure(error);
  }
}

inline CUdeviceptr AsAddress(const void* data) { return reinterpret_cast<CUdeviceptr>(data); }

}  // namespace rillflow::cuda
