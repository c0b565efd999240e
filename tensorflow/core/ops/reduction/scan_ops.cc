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

template <Reducer kReducer>
void ScanWith(const Tensor& input, int axis, ScanOptions options, const Tensor& output) {
  Scan(kReducer, input, axis, options, output);
}

OpDef& ScanOp(std::string_view name, decltype(ScanLogSumExp)* scan, DTypeSet types = kNumeric) {
  return Op(StrCat(name,
                   "(x: T, axis: Tidx; exclusive: bool = false, reverse: bool = false) -> out: T"))
      .Types("T", types)
      .Types("Tidx", kIndices)
      .Shape(ScanShape)
      .Cpu([scan](KernelContext& context) {
        const Tensor& x = context.input(0);
        const int axis = CanonicalAxis(context.input(1).IntAt(0), x.rank());
        scan(x, axis, {context.attr("exclusive").as_bool(), context.attr("reverse").as_bool()},
             context.output());
      })
      .Batch(BatchAlongAxes());
}

// For each element, the sum of `terms` over the results that it takes part in.
Value SumOverResults(const GradContext& context, const Value& terms, const char* sum = "Cumsum") {
  return Call(
      sum, {terms, context.input(1)},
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

// Sums of logarithms need positive terms, so the gradient is split into two that are. The offset
// is a constant, which keeps this differentiable where the gradient is zero.
void LogSumExpGrad(GradContext& context) {
  const auto wide = [](const Value& x) { return Cast(x, DType::kFloat64); };
  const Value x = wide(context.input(0)), y = wide(context.output()), grad = wide(context.grad());
  const Value zero = Scalar(DType::kFloat64, 0);
  const Value finite = Call("SelectV2", {Call("IsInf", {y}), zero, y});
  const Value offset = Call("StopGradient", {2 * Call("Abs", {grad}) + 1e-50});
  const auto spread = [&](const Value& positive) {
    const Value terms = Call("Log", {positive}) - finite;
    return Call("Exp", {x + SumOverResults(context, terms, "CumulativeLogsumexp")});
  };
  context.set(0, Cast(spread(offset + grad) - spread(offset), context.input_dtype(0)));
}

}  // namespace

RF_OP_FAMILY(Scans) {
  ScanOp("Cumsum", ScanWith<Reducer::kSum>).Grad(CumsumGrad, SaveInput(1));
  ScanOp("Cumprod", ScanWith<Reducer::kProd>).Grad(CumprodGrad, kSaveInputs | kSaveOutputs);
  ScanOp("CumulativeLogsumexp", ScanLogSumExp, kFloating)
      .Grad(LogSumExpGrad, kSaveInputs | kSaveOutputs);
}

}  // namespace rillflow
