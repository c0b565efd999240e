#include "tensorflow/core/ops/nested/run_kernel.h"

#include "tensorflow/core/framework/op.h"

namespace rillflow::nested {

Tensor Compute(std::string_view op, std::initializer_list<Tensor> inputs, const Attrs& attrs,
               int output) {
  SmallVector<const Tensor*, 4> pointers;
  for (const Tensor& input : inputs) pointers.push_back(&input);
  KernelContext context(GetOp(op), attrs, pointers);
  context.Run();
  return context.results()[output];
}

Tensor Converted(const Tensor& tensor, DType dtype) {
  return tensor.dtype() == dtype ? tensor : Compute("Cast", {tensor}, {{"DstT", dtype}});
}

}  // namespace rillflow::nested
