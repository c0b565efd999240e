// One convolution, or one of its gradients, as cuDNN takes it.
#pragma once

#include <vector>

#include "tensorflow/core/ops/convolution/family.h"

namespace rillflow::cuda {

struct CudnnConvolution {
  // Writes the tensor of face `computed`. False if cuDNN has no algorithm that can.
  bool Run() const;

  Face computed;
  // By face, on the current GPU. A filter is like images, with its outputs for their batch.
  Tensor tensors[3];
  bool channels_first;
  int groups;
  // For each spatial axis. The padding is the same on both sides.
  std::vector<int> paddings, strides, dilations;
};

}  // namespace rillflow::cuda
