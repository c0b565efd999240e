#include "tensorflow/core/kernels/cpu/movement/transpose.h"

#include "tensorflow/core/kernels/cpu/movement/strided_copy.h"

namespace rillflow {

Tensor Transpose(const Tensor& input, IntSpan perm) {
  const Dims& dims = input.shape().dims();
  if (KeepsElementOrder(dims, perm)) return input.Reshaped(Permute(dims, perm));
  Tensor output(input.dtype(), Permute(dims, perm));
  TransposeInto(input, perm, output);
  return output;
}

void TransposeInto(const Tensor& input, IntSpan perm, const Tensor& output) {
  const Dims& dims = input.shape().dims();
  const Dims box = Permute(dims, perm);
  StridedCopy(box, input, {0, Permute(Strides(dims), perm)}, output, Dense(box));
}

bool KeepsElementOrder(IntSpan dims, IntSpan perm) {
  int64_t previous = -1;
  for (int64_t axis : perm) {
    if (dims[axis] == 1) continue;
    if (axis < previous) return false;
    previous = axis;
  }
  return true;
}

Dims Permute(IntSpan items, IntSpan perm) {
  Dims permuted;
  for (int64_t position : perm) permuted.push_back(items[position]);
  return permuted;
}

}  // namespace rillflow
