#include "tensorflow/core/ops/random/sampling.h"

#include "tensorflow/core/kernels/cpu/movement/indexed_rows.h"

namespace rillflow {

void RequireScalarBounds(const ShapeContext& context, int first) {
  for (int i = first; i < context.num_inputs(); ++i) {
    WithRank(context.shape(i), 0, i == first ? "minval" : "maxval");
  }
}

void CategoricalShape(ShapeContext& context) {
  const Shape logits = WithRank(context.shape(0), 2, "logits");
  RF_REQUIRE(logits[1] != 0, "there must be at least one class, but logits has shape ", logits);
  WithRank(context.shape(1), 0, "num_samples");
  const auto samples = context.IntInput(1, "num_samples");
  RF_REQUIRE(samples.value_or(0) >= 0, "num_samples must not be negative, but is ", *samples);
  context.set_output_shape(0, {logits[0], samples.value_or(kUnknownDim)});
}

void ShuffleRows(KernelContext& context, FunctionRef<Philox(uint64_t)> reserve) {
  const Tensor& input = context.input(0);
  if (input.size() <= 1 || input.dim(0) == 1) {
    context.set_output(0, input);
    return;
  }
  const int64_t rows = input.dim(0);
  const Tensor order = Permutation(reserve(ShuffleBlocks(rows)), rows);
  GatherRows(input, {.limit = rows}, order, context.output());
}

}  // namespace rillflow
