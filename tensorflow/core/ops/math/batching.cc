#include "tensorflow/core/ops/math/batching.h"

namespace rillflow {

void BatchSelect(BatchContext& context) {
  const int rank = context.rank(1);
  // A condition of lower rank chooses whole rows.
  Value condition = context.input(0);
  for (int axes = context.rank(0); axes < rank; ++axes) {
    condition = Call("ExpandDims", {condition, Int(-1)});
  }
  context.AddOutput(Call("SelectV2", {condition, context.input(1), context.input(2)}));
}

void BatchClip(BatchContext& context) {
  Values inputs{context.stacked(0)};
  for (int i : {1, 2}) {
    const bool fits = !context.is_batched(i) && context.shape(i).is_scalar();
    inputs.push_back(fits ? context.input(i)
                          : Call("BroadcastTo", {context.Aligned(i, context.rank(0)),
                                                 ShapeOf(inputs[0], DType::kInt64)}));
  }
  context.Reapply(inputs);
}

void BatchAddN(BatchContext& context) {
  Values shared, batched;
  for (int i = 0; i < context.num_inputs(); ++i) {
    (context.is_batched(i) ? batched : shared).push_back(context.input(i));
  }
  const Value sum = Call("AddN", batched);
  context.AddOutput(shared.empty() ? sum : sum + Call("AddN", shared));
}

}  // namespace rillflow
