// Between floats and the quantized dtypes.
#include <algorithm>

#include "tensorflow/core/ops/quantization/ranges.h"

namespace rillflow::quantization {
namespace {

// The integers of a quantized dtype.
struct Levels {
  explicit Levels(DType dtype)
      : steps(std::ldexp(1, 8 * DTypeSize(dtype)) - 1),
        least(dtype == DType::kQUInt8 || dtype == DType::kQUInt16 ? 0 : -(steps + 1) / 2),
        most(least + steps) {}

  double steps;
  double least;
  double most;
};

// With zero inside it, and not too short.
Grid Widened(const Grid& range, float least_share) {
  RequireOrdered(range);
  const float low = range.low, high = range.high, start = std::min(0.f, low);
  const float length = std::max({1.f, std::abs(low), std::abs(high)}) * least_share;
  return {start, std::max({0.f, high, start + length})};
}

void QuantizeShape(ShapeContext& context) {
  RF_REQUIRE(context.attr("round_mode").as_string() != "HALF_TO_EVEN" ||
                 context.attr("mode").as_string() == "SCALED",
             "HALF_TO_EVEN needs the mode SCALED, but it is ", context.attr("mode").as_string());
  const Shape range = RangeShape(context, 0, context.attr("axis").as_int());
  SameShapeAsInput(context);
  context.set_output_shape(1, range);
  context.set_output_shape(2, range);
}

void QuantizeCpu(KernelContext& context) {
  const std::string& mode = context.attr("mode").as_string();
  const DType dtype = context.output_dtype(0), work = WorkDType(dtype);
  const Levels levels(dtype);
  std::vector<Grid> grids = ReadRanges(context, 1);
  for (Grid& grid : grids) {
    grid = Widened(grid, context.attr("ensure_minimum_range").as_float());
    grid.scale = levels.steps / (grid.high - grid.low);
    if (mode == "SCALED") {
      const auto fit = work == DType::kFloat64 ? SymmetricGrid<double> : SymmetricGrid<float>;
      grid = fit(grid, levels.least + context.attr("narrow_range").as_bool(), levels.most);
      grid.step = 1;
    } else if (mode == "MIN_FIRST") {
      grid.base = levels.least - std::round(grid.low * grid.scale);
    } else {
      grid.origin = grid.low;
      grid.shift = -levels.least;
    }
  }
  const bool to_even = context.attr("round_mode").as_string() == "HALF_TO_EVEN";
  MoveInput(context, work, context.attr("axis").as_int(), grids,
            to_even ? Rounding::kHalfToEven : Rounding::kHalfAwayFromZero);
  WriteRanges(context, grids);
}

void DequantizeCpu(KernelContext& context) {
  const std::string& mode = context.attr("mode").as_string();
  const Levels levels(context.dtype(0));
  std::vector<Grid> grids = ReadRanges(context, 1);
  for (Grid& grid : grids) {
    const double low = grid.low, high = grid.high, step = (high - low) / levels.steps;
    if (mode == "SCALED") {
      const double least = levels.least + context.attr("narrow_range").as_bool();
      grid = {.step = std::max(levels.least < 0 ? low / least : -INFINITY, high / levels.most)};
    } else {
      const bool snaps = mode == "MIN_FIRST" && step != 0;
      grid = {.origin = levels.least,
              .step = step,
              .base = snaps ? std::round(low / step) * step : low};
    }
  }
  MoveInput(context, WorkDType(context.dtype(0)), context.attr("axis").as_int(), grids,
            Rounding::kNone);
}

RF_OP_FAMILY(QuantizedIntegers) {
  constexpr std::string_view kMode =
      "mode: {'MIN_COMBINED', 'MIN_FIRST', 'SCALED'} = 'MIN_COMBINED'";
  Op(StrCat("QuantizeV2(input: float32, min_range: float32, max_range: float32; T: type, ", kMode,
            ", round_mode: {'HALF_AWAY_FROM_ZERO', 'HALF_TO_EVEN'} = 'HALF_AWAY_FROM_ZERO', "
            "narrow_range: bool = false, axis: int = -1, ensure_minimum_range: float = 0.01)"
            " -> output: T, output_min: float32, output_max: float32"))
      .Types("T", kQuantized)
      .Shape(QuantizeShape)
      .Cpu(QuantizeCpu)
      .NoGrad();
  Op(StrCat(
         "Dequantize(input: T, min_range: float32, max_range: float32; ", kMode,
         ", narrow_range: bool = false, axis: int = -1, dtype: type = float32) -> output: dtype"))
      .Types("T", kQuantized)
      .Types("dtype", DType::kFloat32 | DType::kBFloat16)
      .Shape([](ShapeContext& context) {
        RangeShape(context, 0, context.attr("axis").as_int());
        SameShapeAsInput(context);
      })
      .Cpu(DequantizeCpu)
      .NoGrad();
}

}  // namespace
}  // namespace rillflow::quantization
