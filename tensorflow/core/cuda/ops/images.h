// What the ops on images share.
#pragma once

#include <algorithm>

#include "tensorflow/core/cuda/device/gpu.h"
#include "tensorflow/core/cuda/ops/copies.h"

namespace rillflow::cuda {

// The axes of images in one layout, in the order of another.
inline Dims LayoutChange(int rank, bool from_channels_first, bool to_channels_first) {
  Dims perm;
  for (int axis = 0; axis < rank; ++axis) perm.push_back(axis);
  if (from_channels_first == to_channels_first) return perm;
  std::rotate(perm.begin() + 1, to_channels_first ? perm.end() - 1 : perm.begin() + 2, perm.end());
  return perm;
}

// cuDNN's kernels may refuse, or misread, data that starts between multiples of 16 bytes.
inline Tensor Aligned(const Tensor& tensor) {
  return AsAddress(tensor.data()) % 16 == 0 ? tensor : Gpu::Current().Clone(tensor);
}

}  // namespace rillflow::cuda
