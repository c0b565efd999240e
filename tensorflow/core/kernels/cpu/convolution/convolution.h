// Convolution in one to three dimensions, for float and double, as products on the GEMM engine.
//
// Images are [batch, positions..., channels]. A filter is [taps..., input channels / groups, output
// channels]. No output overlaps an input.
#pragma once

#include <cstdint>

#include "tensorflow/core/kernels/cpu/gemm/engine.h"
#include "tensorflow/core/kernels/cpu/nn/windows.h"
#include "tensorflow/core/platform/small_vector.h"

namespace rillflow {

// Output o and tap t meet at input o * stride + t * dilation - padding, or at a zero outside it.
struct ConvolutionAxis {
  int64_t input;
  int64_t output;
  int64_t taps;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t padding = 0;
};
using ConvolutionAxes = SmallVector<ConvolutionAxis, 3>;

struct ConvolutionShape {
  int64_t batch;
  ConvolutionAxes axes;
  int64_t input_channels;
  int64_t output_channels;
  // At least one, and a divisor of both channel counts.
  int64_t groups = 1;
};

// `filter` is the filter's shape.
ConvolutionShape ConvolutionShapeOf(const cpu::Windows& windows, std::span<const int64_t> filter);

// The filter of one group as a matrix, from which a gemm::PackedMatrix can be made.
template <typename T>
gemm::RightMatrix<T> FilterMatrix(const ConvolutionShape& shape, const T* filter, int64_t group);

// `packed_groups` is null, or points to each group's packed FilterMatrix. Then `filter` may be
// null.
template <typename T>
void Convolve(const ConvolutionShape& shape, const T* input, const T* filter, T* output,
              const gemm::Epilogue<T>& epilogue = {},
              const gemm::PackedMatrix<T>* const* packed_groups = nullptr);

// The gradients of Convolve, given that of its output.
template <typename T>
void ConvolveToInput(const ConvolutionShape& shape, const T* output_gradient, const T* filter,
                     T* input_gradient);
template <typename T>
void ConvolveToFilter(const ConvolutionShape& shape, const T* input, const T* output_gradient,
                      T* filter_gradient);

}  // namespace rillflow
