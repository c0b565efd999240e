#include "tensorflow/core/ops/nested/run_kernel.h"

#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/kernels/cpu/elementwise/broadcast.h"
#include "tensorflow/core/kernels/cpu/elementwise/cast.h"

namespace rillflow::nested {

Tensor Compute(std::string_view op, std::span<const Tensor> inputs, const Attrs& attrs,
               int output) {
  SmallVector<const Tensor*, 4> pointers;
  for (const Tensor& input : inputs) pointers.push_back(&input);
  KernelContext context(GetOp(op), attrs, pointers);
  context.Run();
  return context.results()[output];
}

Tensor Converted(const Tensor& tensor, DType dtype) {
  if (tensor.dtype() == dtype) return tensor;
  Tensor result(dtype, tensor.shape());
  ConvertInto(tensor, result);
  return result;
}

Tensor StandIn(const Tensor& output, DType dtype) {
  return output.dtype() == dtype ? output : Tensor(dtype, output.shape());
}

void ConvertInto(const Tensor& from, const Tensor& output) {
  if (from.data() == output.data()) return;
  RunLoop(CastLoop(from.dtype(), output.dtype()), {&from}, output);
}

}  // namespace rillflow::nested
