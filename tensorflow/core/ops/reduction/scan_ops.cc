// Running sums and products.

#include "tensorflow/core/batching/rules.h"
#include "tensorflow/core/kernels/cpu/reduction/scan.h"
#include "tensorflow/core/runtime/gradients.h"

namespace rillflow {
namespace {

void ScanShape(ShapeContext& context) {
  WithRank(context.shape(1), 0, "axis");
  RequireMinRank(context.shape(0), 1, "the input");
  const auto axis = context.IntInput(1, "axis");
  if (axis && context.shape(0).has_rank()) CanonicalAxis(*axis, context.shape(0).rank());
  SameShapeAsInput(context);
}

OpDef& ScanOp(std::string_view name, Reducer reducer) {
  return Op(StrCat(name,
                   "(x: T, axis: Tidx; exclusive: bool = false, reverse: bool = false) -> out: T"))
      .Types("T", kNumeric)
      .Types("Tidx", kIndices)
      .Shape(ScanShape)
      .Cpu([reducer](KernelContext& context) {
        const Tensor& x = context.input(0);
        const int axis = CanonicalAxis(context.input(1).IntAt(0), x.rank());
        Scan(reducer, x, axis,
             {context.attr("exclusive").as_bool(), context.attr("reverse").as_bool()},
             context.output());
      })
      .Batch(BatchAlongAxes());
}

// For each element, the sum of `terms` over the results that it takes part in.
Value SumOverResults(const GradContext& context, const Value& terms) {
  return Call(
      "Cumsum", {terms, context.input(1)},
      {{"exclusive", context.attr("exclusive")}, {"reverse", !context.attr("reverse").as_bool()}});
}

void CumsumGrad(GradContext& context) { context.set(0, SumOverResults(context, context.grad())); }

// Dividing the products by an element fails at a zero. The first zero takes the products with 1 in
// its place, and a later one has no effect on any product.
void CumprodGrad(GradContext& context) {
  const Value &x = context.input(0), &axis = context.input(1);
  const AttrValue& reverse = context.attr("reverse");
  const Value is_zero = Call("Equal", {x, Scalar(x.dtype(), 0)});
  const Value zeros = Call("Cumsum", {Cast(is_zero, DType::kInt64), axis}, {{"reverse", reverse}});
  const Value is_first =
      Call("LogicalAnd", {is_zero, Call("Equal", {zeros, Int(1, zeros.dtype())})});
  const Value without_first =
      Call("Cumprod", {Call("SelectV2", {is_first, Scalar(x.dtype(), 1), x}), axis},
           {{"exclusive", context.attr("exclusive")}, {"reverse", reverse}});
  const Value grad = context.grad();
  const Value at_first = SumOverResults(context, grad * Conj(without_first));
  const Value elsewhere =
      Call("DivNoNan", {SumOverResults(context, grad * Conj(context.output())), Conj(x)});
  context.set(0, Call("SelectV2", {is_first, at_first, elsewhere}));
}

}  // namespace

RF_OP_FAMILY(Scans) {
  ScanOp("Cumsum", Reducer::kSum).Grad(CumsumGrad, SaveInput(1));
  ScanOp("Cumprod", Reducer::kProd).Grad(CumprodGrad, kSaveInputs | kSaveOutputs);
}

}  // namespace rillflow
