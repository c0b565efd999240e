#include "tensorflow/core/ops/quantization/ranges.h"

#include <limits>

#include "tensorflow/core/kernels/cpu/elementwise/cast.h"
#include "tensorflow/core/ops/nested/run_kernel.h"

namespace rillflow::quantization {
namespace {

void WriteDoubles(const std::vector<double>& values, const Tensor& output) {
  CastElements(DType::kFloat64, values.data(), output.dtype(), output.mutable_data(),
               output.size());
}

}  // namespace

Shape RangeShape(const ShapeContext& context, int data, int64_t axis) {
  const Shape& shape = context.shape(data);
  RF_REQUIRE(axis >= -1 && axis < (shape.has_rank() ? shape.rank() : kMaxRank),
             "axis must be -1 or one of the input's, but is ", axis, " for the shape ", shape);
  const Shape expected = axis < 0 ? Shape() : Shape{shape.dim(axis)};
  for (int i : {data + 1, data + 2}) {
    const bool is_single = axis < 0 && context.shape(i).num_elements() == 1;
    RF_REQUIRE(is_single || Compatible(context.shape(i), expected), "the bounds must have shape ",
               expected, ", but one has ", context.shape(i));
  }
  return expected;
}

std::vector<Grid> ReadRanges(const KernelContext& context, int first) {
  std::vector<Grid> grids(context.input(first).size());
  for (size_t i = 0; i < grids.size(); ++i) {
    grids[i] = {context.input(first).DoubleAt(i), context.input(first + 1).DoubleAt(i)};
  }
  return grids;
}

void RequireOrdered(const Grid& range) {
  RF_REQUIRE(range.low <= range.high, "the minimum must not exceed the maximum, but they are ",
             range.low, " and ", range.high);
}

void WriteRanges(KernelContext& context, std::span<const Grid> grids) {
  std::vector<double> lows, highs;
  for (const Grid& grid : grids) lows.push_back(grid.low), highs.push_back(grid.high);
  WriteDoubles(lows, context.output(1));
  WriteDoubles(highs, context.output(2));
}

template <typename T>
Grid SymmetricGrid(const Grid& range, double least, double most) {
  const auto scale_to = [](T end, T bound) {
    return end * bound > 0 ? end / bound : std::numeric_limits<T>::max();
  };
  const T from_low = scale_to(least, range.low), from_high = scale_to(most, range.high);
  if (from_low < from_high) {
    const T step = T(range.low) / T(least);
    return {.low = range.low, .high = T(most) * step, .scale = from_low, .step = step};
  }
  const T step = T(range.high) / T(most);
  return {.low = T(least) * step, .high = range.high, .scale = from_high, .step = step};
}
template Grid SymmetricGrid<float>(const Grid&, double, double);
template Grid SymmetricGrid<double>(const Grid&, double, double);

void MoveInput(KernelContext& context, DType work, int axis, std::span<const Grid> grids,
               Rounding rounding) {
  const Tensor result = nested::StandIn(context.output(), work);
  MoveToGrid(nested::Converted(context.input(0), work), axis, grids, rounding, result);
  nested::ConvertInto(result, context.output());
}

void PassGradient(KernelContext& context, int axis, std::span<const Grid> grids) {
  const DType work = WorkDType(context.dtype(0));
  const Tensor passed = nested::StandIn(context.output(), work);
  std::vector<double> below(grids.size()), above(grids.size());
  PassWithinGrid(nested::Converted(context.input(0), work),
                 nested::Converted(context.input(1), work), axis, grids, passed, below.data(),
                 above.data());
  nested::ConvertInto(passed, context.output());
  if (context.num_outputs() == 1) return;
  WriteDoubles(below, context.output(1));
  WriteDoubles(above, context.output(2));
}

void PassedGradientShape(ShapeContext& context, int64_t axis) {
  context.set_output_shape(0, MergeShapes(context.shape(0), context.shape(1),
                                          "the shapes of the gradient and the input"));
  if (context.num_outputs() == 1) return;
  RangeShape(context, 1, axis);
  context.set_output_shape(1, context.shape(2));
  context.set_output_shape(2, context.shape(3));
}

void PassAgain(GradContext& context) {
  if (!context.needs(0)) return;
  Values inputs = {context.grad()};
  for (int i = 1; i < context.num_inputs(); ++i) inputs.push_back(context.input(i));
  context.set(0, Apply(context.op(), inputs, context.attrs())[0]);
}

}  // namespace rillflow::quantization
