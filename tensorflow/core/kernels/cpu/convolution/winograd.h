// Winograd's algorithm for 3x3 float convolutions, which multiplies up to four times less.
//
// It mixes the pixels of a tile, so an infinity or a NaN would reach outputs that do not depend on
// it. Each function returns false if it met one, and the caller then convolves directly.
#pragma once

#include "tensorflow/core/kernels/cpu/convolution/convolution.h"

namespace rillflow::cpu {

// The side of the output tiles that is estimated to be fastest: 2, 4, or 0 for direct convolution.
int ChooseWinogradTile(const ConvolutionShape& shape);

// The epilogue must not accumulate.
[[nodiscard]] bool WinogradConvolve(const ConvolutionShape& shape, int tile, const float* input,
                                    const float* filter, float* output,
                                    const gemm::Epilogue<float>& epilogue);

[[nodiscard]] bool WinogradToFilter(const ConvolutionShape& shape, int tile, const float* input,
                                    const float* output_gradient, float* filter_gradient);

}  // namespace rillflow::cpu
