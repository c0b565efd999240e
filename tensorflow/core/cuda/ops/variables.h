// Variables. One is on the GPU that first gave it a value, and stays there.
#pragma once

#include "tensorflow/core/cuda/device/gpu.h"

namespace rillflow::cuda {

// The variable's value, in whatever memory it lies. Throws unless it has this dtype.
Tensor StoredValue(const Tensor& handle, DType dtype);

// Has `write` make the next value from the present one, on the variable's GPU. They are one tensor
// unless something else holds the present one. False if the variable is in host memory.
bool RewriteVariable(const Tensor& handle, DType dtype,
                     FunctionRef<void(const Tensor& from, const Tensor& to)> write);

// The variable's value, for a kernel to overwrite with the next one, which is then assigned. No
// tensor unless it lies on the current GPU, has this type, and is held by nothing else once
// `release` has seen it.
Tensor ClaimValue(const Tensor& handle, const TensorType& type,
                  FunctionRef<void(const Tensor&)> release);

}  // namespace rillflow::cuda
