// Convolution, pooling and normalization kernels know one layout and a few dtypes. This brings an
// op's tensors to them, and the results back. Nothing is copied where nothing has to change.
#pragma once

#include "tensorflow/core/framework/op_context.h"

namespace rillflow {

// float32 for the halves, int64 for the integers, and otherwise the dtype itself.
DType ComputeDType(DType dtype);

// The tensor as a kernel wants it: of its ComputeDType, and with the channels last.
Tensor StageInput(const Tensor& tensor, bool channels_first = false);

// Where a kernel writes an op's output: of its ComputeDType, and with the channels last.
class StagedOutput {
 public:
  StagedOutput(KernelContext& context, int index, bool channels_first = false);

  const Tensor& tensor() const { return staged_; }
  template <typename T>
  T* data() const {
    return staged_.mutable_data<T>();
  }

  // Call it once the kernel has written.
  void Finish() const;

 private:
  const Tensor& output_;
  bool channels_first_;
  Tensor staged_;
};

}  // namespace rillflow
