// Floats rounded to a grid that is symmetric about zero.
#include "tensorflow/core/ops/nested/run_kernel.h"
#include "tensorflow/core/ops/quantization/ranges.h"

namespace rillflow::quantization {
namespace {

void RoundTripShape(ShapeContext& context) {
  const int64_t axis = context.attr("axis").as_int();
  const Shape& shape = context.shape(0);
  if (context.attr("range_given").as_bool()) RangeShape(context, 0, axis);
  if (axis != -1 && shape.has_rank()) {
    RF_REQUIRE(axis >= 0 && axis < shape.rank(), "there is no axis ", axis, " in the shape ",
               shape);
  }
  if (context.num_inputs() > 3) WithRank(context.shape(3), 0, "num_bits");
  SameShapeAsInput(context);
}

// The third version takes the number of bits as an input, and always rounds halves to even.
void RoundTripCpu(KernelContext& context) {
  const bool is_third = context.num_inputs() > 3;
  const int64_t bits = is_third ? context.input(3).IntAt(0) : context.attr("num_bits").as_int();
  const bool is_signed = context.attr("signed_input").as_bool();
  RF_REQUIRE(bits > 0 && bits < 63 - is_signed, "num_bits must be from 1 to ", 62 - is_signed,
             ", but is ", bits);
  if (context.output().size() == 0) return;
  const int axis = context.attr("axis").as_int();
  const DType work = WorkDType(context.dtype(0));
  const bool is_given = context.attr("range_given").as_bool();
  std::vector<Grid> grids(axis < 0 ? 1 : context.input(0).dim(axis));
  if (is_given) {
    grids = ReadRanges(context, 1);
  } else {
    FindExtremes(nested::Converted(context.input(0), work), axis, grids);
  }
  const double most = std::ldexp(1, bits - is_signed) - 1;
  const double least = is_signed ? -most - !context.attr("narrow_range").as_bool() : 0;
  for (Grid& grid : grids) {
    if (is_given) RequireOrdered(grid);
    grid =
        (work == DType::kFloat64 ? SymmetricGrid<double> : SymmetricGrid<float>)(grid, least, most);
    if (!is_given) grid.low = -INFINITY, grid.high = INFINITY;
  }
  const bool is_up = !is_third && context.attr("round_mode").as_string() == "HALF_UP";
  MoveInput(context, work, axis, grids, is_up ? Rounding::kHalfUp : Rounding::kHalfToEven);
}

void StraightThrough(GradContext& context) {
  if (context.needs(0)) context.set(0, context.grad());
}

void ClampedGrad(GradContext& context) {
  const Values gradients =
      Apply("QuantizeAndDequantizeV4Grad",
            {context.grad(), context.input(0), context.input(1), context.input(2)},
            {{"axis", context.attr("axis")}});
  for (int i = 0; i < 3; ++i) {
    if (context.needs(i)) context.set(i, gradients[i]);
  }
}

// As in TensorFlow, a single range gets a gradient of zero.
void ClampedGradCpu(KernelContext& context) {
  const int axis = context.attr("axis").as_int();
  PassGradient(context, axis, ReadRanges(context, 2));
  const Grid zeros[] = {{.low = 0, .high = 0}};
  if (axis < 0) WriteRanges(context, zeros);
}

OpDef& RoundTripOp(std::string_view version, std::string_view settings) {
  return Op(StrCat("QuantizeAndDequantize", version, "(input: T, input_min: T, input_max: T",
                   settings, ", narrow_range: bool = false, axis: int = -1) -> output: T"))
      .Types("T", kFloating)
      .Shape(RoundTripShape)
      .Cpu(RoundTripCpu);
}

RF_OP_FAMILY(QuantizedRoundTrips) {
  constexpr std::string_view kSettings =
      "; signed_input: bool = true, num_bits: int = 8, range_given: bool = false, "
      "round_mode: {'HALF_TO_EVEN', 'HALF_UP'} = 'HALF_TO_EVEN'";
  RoundTripOp("V2", kSettings).Grad(StraightThrough);
  RoundTripOp("V3", ", num_bits: int32; signed_input: bool = true, range_given: bool = true")
      .Grad(StraightThrough);
  RoundTripOp("V4", kSettings).Grad(ClampedGrad, kSaveInputs);
  Op("QuantizeAndDequantizeV4Grad(gradients: T, input: T, input_min: T, input_max: T; "
     "axis: int = -1) -> input_backprop: T, input_min_backprop: T, input_max_backprop: T")
      .Types("T", kFloating)
      .Shape([](ShapeContext& context) {
        PassedGradientShape(context, context.attr("axis").as_int());
      })
      .Cpu(ClampedGradCpu)
      .Grad(PassAgain, kSaveInputs);
}

}  // namespace
}  // namespace rillflow::quantization
