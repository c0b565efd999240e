#pragma once

#include <cstddef>
#include <cstdint>

#include "tensorflow/core/kernels/cpu/convolution/convolution.h"
#include "tensorflow/core/kernels/cpu/gemm/nest.h"
#include "tensorflow/core/platform/function_ref.h"

namespace rillflow {

// The windows of some consecutive images, as a matrix with one row for each window.
struct WindowMatrix {
  int64_t first_image;
  int64_t images;
  // The first channel of the first window.
  const void* data;
  // Over images and output positions.
  gemm::Nest positions;
  // Over taps, and then the channels of one group.
  gemm::Nest elements;
};

struct ImageBatch {
  const void* data;
  size_t element_size;
  int64_t images;
  int64_t channels;
  int64_t group_channels;
};

// Visits all images, in order and in chunks that depend only on the sizes. Windows that lie
// inside the image are read in place. Otherwise a chunk is first copied with its border of zeros,
// so that the products need no case for edges. Every size but an axis's input must be positive.
void VisitWindowMatrices(const ImageBatch& batch, const ConvolutionAxes& axes,
                         FunctionRef<void(const WindowMatrix&)> visit);

}  // namespace rillflow
