#include "tensorflow/core/ops/reduction/reduction_gradients.h"

namespace rillflow {
namespace {

// Shapes are int64, since an axis may have more than 2^31 elements.
constexpr DType kSize = DType::kInt64;

// The reduced axes, none negative, if they and the rank are known.
std::optional<Dims> KnownAxes(const GradContext& context) {
  const Tensor* given = context.input(1).constant();
  const int rank = context.input_shape(0).rank();
  if (!given || rank < 0) return std::nullopt;
  Dims axes = given->ToInts();
  for (int64_t& axis : axes) axis = CanonicalAxis(axis, rank);
  return axes;
}

// A vector that holds 1 for each reduced axis and 0 for the others.
Value ReducedMask(const GradContext& context) {
  if (const auto axes = KnownAxes(context)) {
    Dims mask(context.input_shape(0).rank(), 0);
    for (int64_t axis : *axes) mask[axis] = 1;
    return Ints(mask, kSize);
  }
  const Value rank = SizeOf(context.ShapeOfInput(0, kSize), 0, kSize);
  const Value axes = Call("FloorMod", {Cast(context.input(1), kSize), rank});
  return Call("UnsortedSegmentSum", {OnesLike(axes), axes, rank});
}

// Gives a value of the output's shape one that broadcasts against the input.
Value Align(const GradContext& context, const Value& value) {
  if (context.attr("keep_dims").as_bool() || context.output_shape().is_scalar()) return value;
  if (const auto axes = KnownAxes(context)) {
    Shape kept = context.input_shape(0);
    bool leading = true;
    for (int64_t axis : *axes) {
      kept[axis] = 1;
      leading &= axis < axes->size();
    }
    if (leading) return value;
    if (kept.is_fully_defined()) return Reshape(value, kept.dims());
    if (axes->size() == 1) return Call("ExpandDims", {value, Int((*axes)[0])});
  }
  const Value mask = ReducedMask(context);
  return Reshape(value, context.ShapeOfInput(0, kSize) * (1 - mask) + mask);
}

// Repeats a value of the output's shape along the reduced axes.
Value Spread(const GradContext& context, const Value& value) {
  const Shape& shape = context.input_shape(0);
  if (shape.is_fully_defined() && shape == value.shape()) return value;
  return Call("BroadcastTo", {Align(context, value), context.ShapeOfInput(0, kSize)});
}

// How many elements make up each result.
Value ReducedCount(const GradContext& context, DType dtype) {
  if (const auto axes = KnownAxes(context)) {
    Shape reduced;
    for (int64_t axis : *axes) reduced.dims().push_back(context.input_shape(0)[axis]);
    if (reduced.is_fully_defined()) return Scalar(dtype, reduced.num_elements());
  }
  return Cast(CountRatio(ElementsOf(context.ShapeOfInput(0, kSize)),
                         ElementsOf(context.ShapeOfOutput(0, kSize))),
              dtype);
}

// For each element, the product of the others along `axis`. It needs no division, so zeros are
// no special case.
Value ProductOfOthers(const Value& x, const Value& axis) {
  return Call("Cumprod", {x, axis}, {{"exclusive", true}}) *
         Call("Cumprod", {x, axis}, {{"exclusive", true}, {"reverse", true}});
}

// The same along all the reduced axes, which it moves to the front and merges.
Value ProductOfOthers(const GradContext& context) {
  const Value mask = ReducedMask(context);
  const Value order = Apply("TopKV2", {mask, SizeOf(mask, 0)})[1];
  const Value moved = Call("Transpose", {context.input(0), order});
  const Value sizes =
      Call("Pack", {ReducedCount(context, kSize), ElementsOf(context.ShapeOfOutput(0, kSize))});
  const Value others =
      Reshape(ProductOfOthers(Reshape(moved, sizes), Int(0)), ShapeOf(moved, kSize));
  return Call("Transpose", {others, Call("InvertPermutation", {order})});
}

}  // namespace

Value ElementsOf(const Value& shape) { return Call("Prod", {shape, Int(0)}); }

Value CountRatio(const Value& total, const Value& part) {
  return Call("FloorDiv", {total, Call("Maximum", {part, Int(1, part.dtype())})});
}

void SumGrad(GradContext& context) { context.set(0, Spread(context, context.grad())); }

void MeanGrad(GradContext& context) {
  // A half type cannot hold a large count.
  const DType dtype = context.input_dtype(0);
  const DType wide = kHalves.contains(dtype) ? DType::kFloat32 : dtype;
  const Value share = Cast(context.grad(), wide) / ReducedCount(context, wide);
  context.set(0, Spread(context, Cast(share, dtype)));
}

void ProdGrad(GradContext& context) {
  const Tensor* axes = context.input(1).constant();
  const Value others = axes && axes->size() == 1
                           ? ProductOfOthers(context.input(0), Int(axes->IntAt(0)))
                           : ProductOfOthers(context);
  context.set(0, Align(context, context.grad()) * Conj(others));
}

void ExtremeGrad(GradContext& context) {
  const Value is_extreme = Call("Equal", {context.input(0), Align(context, context.output())});
  const Value chosen = Cast(is_extreme, context.input_dtype(0));
  const Value count =
      Call("Sum", {chosen, context.input(1)}, {{"keep_dims", context.attr("keep_dims")}});
  context.set(0, chosen * Align(context, context.grad() / count));
}

void EuclideanNormGrad(GradContext& context) {
  // The norm of complex numbers is real, so only the real part of its gradient counts.
  Value grad = context.grad();
  if (kComplex.contains(grad.dtype())) grad = (grad + Conj(grad)) * 0.5;
  // At the origin, zero is the subgradient that leaves a minimum where it is.
  context.set(0, context.input(0) * Align(context, Call("DivNoNan", {grad, context.output()})));
}

}  // namespace rillflow
