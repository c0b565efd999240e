// Which ops a saved graph may hold.
#include "tensorflow/core/formats/graphs/readable_ops.h"

#include "tensorflow/core/framework/op.h"

namespace rillflow {
namespace {

void IsReadableCpu(KernelContext& context) {
  const std::string* names = context.input(0).data<std::string>();
  bool* results = context.output().mutable_data<bool>();
  for (int64_t i = 0; i < context.input(0).size(); ++i) results[i] = IsReadableOp(names[i]);
}

RF_OP_FAMILY(ReadableOps) {
  Op("_IsReadableOp(names: string) -> is_readable: bool")
      .Shape(SameShapeAsInput)
      .Cpu(IsReadableCpu)
      .NoGrad();
}

}  // namespace
}  // namespace rillflow
