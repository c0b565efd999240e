// The commonest depthwise convolution, with its nine weights held in registers.
#pragma once

#include "tensorflow/core/kernels/cpu/gemm/epilogue.h"
#include "tensorflow/core/kernels/cpu/nn/windows.h"

namespace rillflow::cpu {

// Returns false, having done nothing, unless the windows are 3x3 and not dilated, step across by 1
// or 2, and have enough channels to fill a vector.
bool DepthwiseConvolve3x3(const Windows& windows, const float* input, const float* filter,
                          float* output, const gemm::Epilogue<float>& epilogue);

}  // namespace rillflow::cpu
