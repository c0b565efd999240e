#pragma once

#include "tensorflow/core/framework/tensor.h"
#include "tensorflow/core/kernels/cpu/elementwise/cast.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow {

// Calls compute(input, output) on float32 stand-ins for two tensors of a half type. Converting
// whole tensors in SIMD is many times faster than converting inside a plain loop.
template <typename Compute>
void ComputeInFloat32(const Tensor& input, const Tensor& output, const Compute& compute) {
  const Tensor wide_input(DType::kFloat32, input.shape());
  const Tensor wide_output(DType::kFloat32, output.shape());
  const auto convert = [](const Tensor& from, const Tensor& to) {
    ParallelFor(from.size(), GrainForCost(1), [&](int64_t begin, int64_t end) {
      CastElements(from.dtype(), from.data<char>() + begin * DTypeSize(from.dtype()), to.dtype(),
                   to.mutable_data<char>() + begin * DTypeSize(to.dtype()), end - begin);
    });
  };
  convert(input, wide_input);
  compute(wide_input, wide_output);
  convert(wide_output, output);
}

}  // namespace rillflow
