// Checked calls of cuDNN, its handle and its descriptors.
#pragma once

#include <cudnn.h>

#include "tensorflow/core/cuda/device/gpu.h"

namespace rillflow::cuda {

// False if cuDNN does not support what was asked. Throws for any other failure.
bool IsSupported(cudnnStatus_t status, const char* call);
void Check(cudnnStatus_t status, const char* call);

#define RF_CUDNN(function, ...) Check(RF_IMPORT(CudnnLibrary, function)(__VA_ARGS__), #function)
#define RF_TRY_CUDNN(function, ...) \
  IsSupported(RF_IMPORT(CudnnLibrary, function)(__VA_ARGS__), #function)

// The current GPU's handle, set to its queue. It serves one thread at a time.
class CudnnHandle {
 public:
  CudnnHandle();
  operator cudnnHandle_t() const { return handle_; }

 private:
  std::unique_lock<std::mutex> lock_;
  cudnnHandle_t handle_;
};

// Destroys a descriptor at the end of its scope.
template <typename Pointer>
class Descriptor {
 public:
  Descriptor(cudnnStatus_t (*create)(Pointer*), cudnnStatus_t (*destroy)(Pointer))
      : destroy_(destroy) {
    Check(create(&pointer_), "making a cuDNN descriptor");
  }
  Descriptor(const Descriptor&) = delete;
  ~Descriptor() {
    WithoutThrowing([&] { Check(destroy_(pointer_), "destroying a cuDNN descriptor"); });
  }
  operator Pointer() const { return pointer_; }

 private:
  Pointer pointer_;
  cudnnStatus_t (*destroy_)(Pointer);
};

#define RF_DESCRIPTOR_FUNCTIONS(Kind)                     \
  RF_IMPORT(CudnnLibrary, cudnnCreate##Kind##Descriptor), \
      RF_IMPORT(CudnnLibrary, cudnnDestroy##Kind##Descriptor)

// cuDNN counts a tensor's elements in an int.
inline bool FitsCudnn(const Shape& shape) { return shape.num_elements() <= INT32_MAX; }
cudnnDataType_t CudnnType(DType dtype);

// The sizes of images or of a filter as cuDNN lists them, with the channels second.
std::vector<int> CudnnSizes(const Shape& shape, bool channels_first);

struct ImageDescriptor : Descriptor<cudnnTensorDescriptor_t> {
  // Of dense images of rank 4 or 5.
  ImageDescriptor(DType dtype, const Shape& shape, bool channels_first);
};

// The factors of a result and of what it replaces, of the type that cuDNN wants for this dtype.
const void* One(DType dtype);
const void* Zero(DType dtype);

}  // namespace rillflow::cuda
