// The largest or smallest elements along an axis. The exact answer meets any recall target.
#include "tensorflow/core/runtime/gradients.h"

namespace rillflow {
namespace {

void TopShape(ShapeContext& context) {
  const int64_t k = context.attr("k").as_int();
  const double recall = context.attr("recall_target").as_float();
  RF_REQUIRE(k >= 0 && k <= INT32_MAX && recall > 0 && recall <= 1,
             "k must not be negative and recall_target must be in (0, 1], but they are ", k,
             " and ", recall);
  Shape shape = context.shape(0);
  if (shape.has_rank()) {
    int64_t& length =
        shape[CanonicalAxis(context.attr("reduction_dimension").as_int(), shape.rank())];
    RF_REQUIRE(length < 0 || k <= length, "k is ", k, ", but the axis has only ", length,
               " elements");
    length = k;
  }
  for (int i : {0, 1}) context.set_output_shape(i, shape);
}

void ExpandTop(ExpandContext& context) {
  const int64_t axis = context.attr("reduction_dimension").as_int();
  const bool is_max = context.attr("is_max_k").as_bool();
  const Value rank = RankOf(context.input(0));
  const auto swap_with_last = [&](const Value& x) {
    if (axis == -1) return x;
    const Value axes = Call("Range", {Int(0), rank, Int(1)});
    const Value own = axis < 0 ? rank + Int(axis) : Int(axis), last = rank - 1;
    const auto at = [&](const Value& place) {
      return Cast(Call("Equal", {axes, place}), DType::kInt32);
    };
    return Call("Transpose", {x, axes + (at(own) - at(last)) * (last - own)});
  };
  const Value rows = swap_with_last(is_max ? context.input(0) : -context.input(0));
  const Values top = Apply("TopKV2", {rows, Int(context.attr("k").as_int())});
  context.set_output(0, swap_with_last(is_max ? top[0] : -top[0]));
  context.set_output(1, swap_with_last(top[1]));
}

RF_OP_FAMILY(ApproximateTop) {
  Op("ApproxTopK(input: T; k: int, reduction_dimension: int = -1, recall_target: float = 0.95,"
     " is_max_k: bool = true, reduction_input_size_override: int = -1,"
     " aggregate_to_topk: bool = true) -> values: T, indices: int32")
      .Types("T", kFloating)
      .Shape(TopShape)
      .Expand(ExpandTop);
}

}  // namespace
}  // namespace rillflow
