#include "tensorflow/core/cuda/stand_in/cudnn_tensors.h"

#include <cstdint>

using namespace stand_in;

void cudnnTensorStruct::Check(const void* data) const {
  Require(uintptr_t(data) % 16 == 0, "cuDNN's arrays are aligned");
  RequireDeviceMemory(data, size() * type.bytes);
}

bool stand_in::Overwrites(const cudnnTensorStruct& data, const void* alpha, const void* beta) {
  const FloatType scale{data.type.bytes == 8 ? 8 : 4};
  return scale.Load(alpha, 0) == 1 && scale.Load(beta, 0) == 0;
}

size_t cudnnGetVersion() { return CUDNN_VERSION; }
const char* cudnnGetErrorString(cudnnStatus_t) { return "CUDNN_STATUS"; }
void cudnnGetLastErrorString(char* message, size_t) { *message = '\0'; }

cudnnStatus_t cudnnCreate(cudnnHandle_t* handle) {
  *handle = new cudnnContext;
  return Verdict(CurrentDevice() >= 0);
}

cudnnStatus_t cudnnSetStream(cudnnHandle_t handle, cudaStream_t stream) {
  handle->stream = stream;
  return CUDNN_STATUS_SUCCESS;
}

RF_DEFINE_DESCRIPTOR(Tensor)
RF_DEFINE_DESCRIPTOR(Filter)

cudnnStatus_t cudnnSetTensorNdDescriptor(cudnnTensorDescriptor_t tensor, cudnnDataType_t type,
                                         int rank, const int sizes[], const int strides[]) {
  if (rank != 4 && rank != 5) return CUDNN_STATUS_NOT_SUPPORTED;
  const int bytes = type == CUDNN_DATA_DOUBLE ? 8 : type == CUDNN_DATA_FLOAT ? 4 : 2;
  *tensor = {{bytes, type == CUDNN_DATA_BFLOAT16}, rank, {1, 1, 1, 1, 1}};
  for (int i = 0; i < rank; ++i) {
    if (sizes[i] <= 0 || strides[i] <= 0) return CUDNN_STATUS_BAD_PARAM;
    const int axis = i < 2 ? i : i + 5 - rank;
    tensor->sizes[axis] = sizes[i], tensor->strides[axis] = strides[i];
  }
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnSetFilterNdDescriptor(cudnnFilterDescriptor_t filter, cudnnDataType_t type,
                                         cudnnTensorFormat_t format, int rank, const int sizes[]) {
  int strides[CUDNN_DIM_MAX], stride = format == CUDNN_TENSOR_NHWC ? sizes[1] : 1;
  for (int i = rank - 1; i >= 2; stride *= sizes[i--]) strides[i] = stride;
  strides[1] = format == CUDNN_TENSOR_NHWC ? 1 : stride;
  strides[0] = format == CUDNN_TENSOR_NHWC ? stride : stride * sizes[1];
  return cudnnSetTensorNdDescriptor(filter, type, rank, sizes, strides);
}
