// Winograd's algorithm for 3x3 float convolutions, which multiplies up to four times less.
//
// It mixes the pixels of a tile, so an infinity or a NaN would reach outputs that do not depend on
// it. Each function returns false if it met one, and the caller then convolves directly.
#pragma once

#include <memory>
#include <vector>

#include "tensorflow/core/kernels/cpu/convolution/convolution.h"

namespace rillflow::cpu {

// How much a call spends on the filter's side, besides reading it.
enum class FilterWork { kNone, kTransform };

// The side of the output tiles that is estimated to be fastest: 2, 4, or 0 for direct convolution.
int ChooseWinogradTile(const ConvolutionShape& shape, FilterWork work);

// The convolution of the output's gradient that gives the input's, for strides and dilations of 1.
ConvolutionShape TransposedShape(const ConvolutionShape& shape);

class WinogradFilter {
 public:
  // With `transposed`, `shape` is the TransposedShape of the convolution that `filter` belongs to.
  WinogradFilter(const ConvolutionShape& shape, int tile, const float* filter, bool transposed);

  // `shape` may have another batch or image size than the constructor's. The epilogue must not
  // accumulate.
  [[nodiscard]] bool Convolve(const ConvolutionShape& shape, const float* input, float* output,
                              const gemm::Epilogue<float>& epilogue) const;

 private:
  int tile_;
  // For each point, a matrix from input to output channels.
  std::vector<std::unique_ptr<gemm::PackedMatrix<float>>> points_;
};

[[nodiscard]] bool WinogradToFilter(const ConvolutionShape& shape, int tile, const float* input,
                                    const float* output_gradient, float* filter_gradient);

}  // namespace rillflow::cpu
