#include "tensorflow/core/ops/ctc/frames.h"

namespace rillflow::ctc {

Shape FramesShape(const ShapeContext& context, int lengths) {
  Shape shape = WithRank(context.shape(0), 3, "inputs");
  shape[1] = MergeDims(shape[1], WithRank(context.shape(lengths), 1, "sequence_length")[0],
                       "the batch sizes of inputs and sequence_length");
  RF_REQUIRE(shape[2] != 0, "there must be at least one class, but inputs has shape ", shape);
  return shape;
}

Dims ReadLengths(const KernelContext& context, int lengths, Code code) {
  Dims counts = context.input(lengths).ToInts();
  for (int64_t count : counts) {
    if (count >= 0 && count <= context.input(0).dim(0)) continue;
    Throw(count < 0 ? Code::kInvalidArgument : code, "a sequence length must be in [0, ",
          context.input(0).dim(0), "], but one is ", count);
  }
  return counts;
}

Tensor LogProbabilities(const Tensor& logits) {
  return nested::Compute("LogSoftmax", {nested::Converted(logits, DType::kFloat64)});
}

}  // namespace rillflow::ctc
