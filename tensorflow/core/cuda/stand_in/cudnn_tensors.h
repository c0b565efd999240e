// cuDNN's handle, and the descriptors of its arrays.
#pragma once

#include <cudnn.h>

#include "tensorflow/core/cuda/stand_in/machine.h"

struct cudnnContext {
  CUstream stream = nullptr;
};

// Of five axes: the batch, the channels, and three of space, of which the first may be made up.
struct cudnnTensorStruct {
  long size() const { return sizes[0] * sizes[1] * pixels(); }
  long pixels() const { return sizes[2] * sizes[3] * sizes[4]; }
  long Offset(long item, long channel, long pixel) const {
    return item * strides[0] + channel * strides[1] + pixel * strides[4];
  }

  // Requires that `data` is such an array in device memory, and aligned.
  void Check(const void* data) const;

  stand_in::FloatType type;
  int rank;
  long sizes[5], strides[5];
};

struct cudnnFilterStruct : cudnnTensorStruct {};

namespace stand_in {

inline cudnnStatus_t Verdict(bool is_valid) {
  return is_valid ? CUDNN_STATUS_SUCCESS : CUDNN_STATUS_BAD_PARAM;
}

// Whether the factors, of the type that goes with the data's, say to overwrite the result.
bool Overwrites(const cudnnTensorStruct& data, const void* alpha, const void* beta);

}  // namespace stand_in

#define RF_DEFINE_DESCRIPTOR(Kind)                                                 \
  cudnnStatus_t cudnnCreate##Kind##Descriptor(cudnn##Kind##Descriptor_t* made) {   \
    *made = new cudnn##Kind##Struct;                                               \
    return CUDNN_STATUS_SUCCESS;                                                   \
  }                                                                                \
  cudnnStatus_t cudnnDestroy##Kind##Descriptor(cudnn##Kind##Descriptor_t unused) { \
    delete unused;                                                                 \
    return CUDNN_STATUS_SUCCESS;                                                   \
  }
