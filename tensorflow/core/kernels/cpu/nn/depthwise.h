// Direct depthwise convolution of channels-last images, for float and double.
//
// `windows.channels` counts the input's channels. The filter is [window..., channels, multiplier],
// and the output has channels * multiplier of them.
#pragma once

#include <cstdint>

#include "tensorflow/core/kernels/cpu/gemm/epilogue.h"
#include "tensorflow/core/kernels/cpu/nn/windows.h"

namespace rillflow::cpu {

// The epilogue must not accumulate.
template <typename T>
void DepthwiseConvolve(const Windows& windows, int64_t multiplier, const T* input, const T* filter,
                       T* output, const gemm::Epilogue<T>& epilogue = {});

template <typename T>
void DepthwiseInputGradient(const Windows& windows, int64_t multiplier, const T* filter,
                            const T* output_gradient, T* input_gradient);

template <typename T>
void DepthwiseFilterGradient(const Windows& windows, int64_t multiplier, const T* input,
                             const T* output_gradient, T* filter_gradient);

}  // namespace rillflow::cpu
