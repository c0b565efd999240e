#pragma once

#include "tensorflow/core/framework/tensor.h"
#include "tensorflow/core/kernels/cpu/elementwise/cast.h"

namespace rillflow {

// Calls compute(input, output) on float32 stand-ins for two tensors of a half type. Converting
// whole tensors in SIMD is many times faster than converting inside a plain loop.
template <typename Compute>
void ComputeInFloat32(const Tensor& input, const Tensor& output, const Compute& compute) {
  const Tensor wide_input(DType::kFloat32, input.shape());
  const Tensor wide_output(DType::kFloat32, output.shape());
  CastElements(input.dtype(), input.data(), DType::kFloat32, wide_input.mutable_data(),
               input.size());
  compute(wide_input, wide_output);
  CastElements(DType::kFloat32, wide_output.data(), output.dtype(), output.mutable_data(),
               output.size());
}

}  // namespace rillflow
