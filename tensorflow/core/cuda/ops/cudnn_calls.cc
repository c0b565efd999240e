#include "tensorflow/core/cuda/ops/cudnn_calls.h"

#include <algorithm>

namespace rillflow::cuda {
namespace {

struct SharedHandle {
  SharedHandle() { RF_CUDNN(cudnnCreate, &handle); }
  std::mutex mutex;
  cudnnHandle_t handle;
};

constexpr float kSingles[] = {0, 1};
constexpr double kDoubles[] = {0, 1};

}  // namespace

void Check(cudnnStatus_t status, const char* call) {
  if (status == CUDNN_STATUS_SUCCESS) return;
  char details[512] = "";
  RF_IMPORT(CudnnLibrary, cudnnGetLastErrorString)(details, sizeof(details));
  const bool lacks_memory = status == CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED ||
                            status == CUDNN_STATUS_INTERNAL_ERROR_HOST_ALLOCATION_FAILED;
  Throw(lacks_memory ? Code::kResourceExhausted : Code::kInternal, call, " failed with ",
        RF_IMPORT(CudnnLibrary, cudnnGetErrorString)(status), " ", +details);
}

bool IsSupported(cudnnStatus_t status, const char* call) {
  // Our arguments are consistent, so a bad one means a combination that this release lacks.
  const int category = CUDNN_STATUS_CATEGORY(status);
  if (category == CUDNN_STATUS_NOT_SUPPORTED || category == CUDNN_STATUS_BAD_PARAM) return false;
  Check(status, call);
  return true;
}

CudnnHandle::CudnnHandle() {
  SharedHandle& shared = PerGpu<SharedHandle>();
  lock_ = std::unique_lock(shared.mutex);
  handle_ = shared.handle;
  RF_CUDNN(cudnnSetStream, handle_, Gpu::Current().Queue());
}

cudnnDataType_t CudnnType(DType dtype) {
  if (dtype == DType::kFloat16) return CUDNN_DATA_HALF;
  if (dtype == DType::kBFloat16) return CUDNN_DATA_BFLOAT16;
  return dtype == DType::kFloat32 ? CUDNN_DATA_FLOAT : CUDNN_DATA_DOUBLE;
}

std::vector<int> CudnnSizes(const Shape& shape, bool channels_first) {
  std::vector<int> sizes(shape.dims().begin(), shape.dims().end());
  if (!channels_first) std::rotate(sizes.begin() + 1, sizes.end() - 1, sizes.end());
  return sizes;
}

ImageDescriptor::ImageDescriptor(DType dtype, const Shape& shape, bool channels_first)
    : Descriptor(RF_DESCRIPTOR_FUNCTIONS(Tensor)) {
  RF_CUDNN(cudnnSetTensorNdDescriptor, *this, CudnnType(dtype), shape.rank(),
           CudnnSizes(shape, channels_first).data(),
           CudnnSizes(Strides(shape.dims()), channels_first).data());
}

const void* One(DType dtype) {
  return dtype == DType::kFloat64 ? static_cast<const void*>(&kDoubles[1]) : &kSingles[1];
}

const void* Zero(DType dtype) {
  return dtype == DType::kFloat64 ? static_cast<const void*>(&kDoubles[0]) : &kSingles[0];
}

}  // namespace rillflow::cuda
