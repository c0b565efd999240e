// TF_Tensor, and its conversion to and from the core's tensors.
#pragma once

#include "tensorflow/c/basics/status.h"
#include "tensorflow/c/tf_tensor.h"
#include "tensorflow/core/framework/tensor.h"

// Whatever a caller has said of some memory. ToTensor checks that it makes sense.
struct TF_Tensor {
  int type;
  rillflow::Shape shape;
  rillflow::Ref<rillflow::Buffer> buffer;
  void* data;
  size_t bytes;
  // Only then are the elements of a resource or variant tensor real references.
  bool is_from_core = false;
};

namespace rillflow::c {

// C callers may pass any number as an enum, and reading such a one as the enum is undefined.
template <typename Enum>
int NumberOf(const Enum& value) {
  return __builtin_bit_cast(int, value);
}

// Throws unless the core has the type.
inline DType ToDType(const TF_DataType& type) { return DTypeFromNumber(NumberOf(type)); }
inline TF_DataType FromDType(DType dtype) { return static_cast<TF_DataType>(dtype); }

// A negative `num_dims` is an unknown rank. Throws at a size below -1.
Shape PartialShapeOf(const int64_t* dims, int num_dims);
// Throws unless all is known.
Shape ShapeOf(const int64_t* dims, int num_dims);

// These share the memory, except that of strings. ToTensor throws at a null or malformed tensor.
Tensor ToTensor(const TF_Tensor* tensor);
TF_Tensor* NewTensor(const Tensor& tensor);

}  // namespace rillflow::c
