// Combines tensors of several devices. On GPUs, output i lies where input i does.
#include "tensorflow/core/runtime/expressions.h"

namespace rillflow {
namespace {

void AllReduceShape(ShapeContext& context) {
  RF_REQUIRE(context.num_inputs() > 0, "it needs at least one input");
  Shape shape = Shape::UnknownRank();
  for (int i = 0; i < context.num_inputs(); ++i) {
    shape = MergeShapes(shape, context.shape(i), "the inputs' shapes");
  }
  for (int i = 0; i < context.num_outputs(); ++i) context.set_output_shape(i, shape);
}

void AllReduce(ExpandContext& context) {
  const std::string& reduction = context.attr("reduction").as_string();
  const char* const combine = reduction == "sum"    ? "AddV2"
                              : reduction == "prod" ? "Mul"
                              : reduction == "min"  ? "Minimum"
                                                    : "Maximum";
  Value total = context.input(0);
  const int count = context.inputs().size();
  for (int i = 1; i < count; ++i) total = Call(combine, {total, context.input(i)});
  for (int i = 0; i < count; ++i) context.set_output(i, Call("Identity", {total}));
}

RF_OP_FAMILY(AllReduce) {
  Op("_AllReduce(inputs: N * T; reduction: {'sum', 'prod', 'min', 'max'} = 'sum') -> outputs: N * "
     "T")
      .Types("T", kNumeric)
      .Shape(AllReduceShape)
      .Expand(AllReduce);
}

}  // namespace
}  // namespace rillflow
