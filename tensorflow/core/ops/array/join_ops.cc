// Ops that join tensors along an axis.
#include "tensorflow/core/kernels/cpu/movement/rearrange.h"
#include "tensorflow/core/ops/array/batching.h"
#include "tensorflow/core/ops/array/family.h"

namespace rillflow {
namespace {

void JoinInputs(KernelContext& context, int count, int axis) {
  SmallVector<const Tensor*, 8> parts;
  for (int i = 0; i < count; ++i) parts.push_back(&context.input(i));
  JoinColumns(parts, context.output_shape(0).Slice(0, axis).num_elements(), context.output());
}

// Appends `part` to `joined`, which has a rank.
void AppendShape(Shape& joined, const Shape& part, int axis) {
  const Shape before = joined;
  for (int i = 0; i < joined.rank(); ++i) {
    RF_REQUIRE(
        Compatible(part.rank(), joined.rank()) && (i == axis || Compatible(joined[i], part.dim(i))),
        "the shapes must be equal except along axis ", axis, ", but ", part,
        " follows values that make ", before);
    joined[i] = i == axis ? AddDims(joined[i], part.dim(i)) : std::max(joined[i], part.dim(i));
  }
}

void ConcatShape(ShapeContext& context) {
  const int count = context.num_inputs() - 1;
  RF_REQUIRE(count >= 2, "it needs at least 2 values, but got ", count);
  int rank = -1;
  for (int i = 0; i < count && rank < 0; ++i) rank = context.shape(i).rank();
  RF_REQUIRE(rank != 0, "scalars cannot be concatenated; use tf.stack");
  const std::optional<int> axis = AxisInput(context, count, rank);
  if (rank < 0) return;
  Shape& joined = context.output_shape(0) = WithRank(context.shape(0), rank, "each value");
  for (int i = 1; i < count; ++i) {
    if (axis) {
      AppendShape(joined, context.shape(i), *axis);
    } else {
      joined = KeepOnlyRank(WithRank(context.shape(i), rank, "each value"));
    }
  }
}

void ConcatCpu(KernelContext& context) {
  const int count = context.num_inputs() - 1;
  JoinInputs(context, count, *AxisInput(context, count, context.input(0).rank()));
}

// The size of each of the joined values along `axis`.
Value PartSizes(const GradContext& context, const Value& axis) {
  const int count = context.num_inputs() - 1;
  Dims known;
  for (int i = 0; axis.constant() && i < count; ++i) {
    known.push_back(context.input_shape(i).dim(axis.constant()->IntAt(0)));
  }
  if (axis.constant() && Shape(known).is_fully_defined()) return Ints(known, kSizeType);
  const Value index = Reshape(Cast(axis, kSizeType), {1}), one = Ints({1}, kSizeType);
  Values sizes;
  for (int i = 0; i < count; ++i) {
    sizes.push_back(Call("StridedSlice",
                         {context.ShapeOfInput(i, kSizeType), index, index + one, one},
                         {{"shrink_axis_mask", 1}}));
  }
  return Call("Pack", sizes);
}

// Hands each of some rows to the value that it came from.
void SplitSparseRows(GradContext& context, const Gradient& gradient, const Value& sizes) {
  const int count = context.num_inputs() - 1;
  const Values heights = Apply("Unpack", {Cast(sizes, gradient.indices.dtype())}, {{"num", count}});
  Value rows = gradient.indices;
  for (int i = 0; i < count; rows = rows - heights[i++]) {
    if (!context.needs(i)) continue;
    const Value inside = Call("LogicalAnd", {Call("GreaterEqual", {rows, Int(0, rows.dtype())}),
                                             Call("Less", {rows, heights[i]})});
    const Value chosen = Call("Where", {inside});
    context.set(i, {Call("GatherNd", {gradient.values, chosen}), Call("GatherNd", {rows, chosen}),
                    context.ShapeOfInput(i)});
  }
}

void ConcatGrad(GradContext& context) {
  const int count = context.num_inputs() - 1, rank = context.output_shape().rank();
  const Value axis = Cast(context.input(count), DType::kInt32);
  const Value sizes = PartSizes(context, axis);
  const Gradient& gradient = context.raw_grad();
  const bool sparse = gradient.is_sparse() && axis.constant() && rank > 0;
  if (sparse && CanonicalAxis(axis.constant()->IntAt(0), rank) == 0) {
    return SplitSparseRows(context, gradient, sizes);
  }
  const Values parts = Apply("SplitV", {sparse ? gradient.values : context.grad(), sizes, axis},
                             {{"num_split", count}});
  for (int i = 0; i < count; ++i) {
    context.set(i,
                sparse ? Gradient(parts[i], gradient.indices, context.ShapeOfInput(i)) : parts[i]);
  }
}

void ConcatOffsetShape(ShapeContext& context) {
  RF_REQUIRE(context.num_outputs() >= 2, "it needs at least 2 shapes, but got ",
             context.num_outputs());
  context.IntInput(0, "concat_dim");
  for (int i = 0; i < context.num_outputs(); ++i) {
    context.set_output_shape(i, WithRank(context.shape(i + 1), 1, "each shape"));
  }
}

void ConcatOffsetCpu(KernelContext& context) {
  Shape joined = context.ShapeInput(1);
  const int axis = *AxisInput(context, 0, joined.rank(), "concat_dim");
  joined[axis] = 0;
  Dims offset(joined.rank(), 0);
  for (int i = 0; i < context.num_outputs(); ++i) {
    offset[axis] = joined[axis];
    context.set_output(i, Tensor::Ints(offset, context.output_dtype(i)));
    AppendShape(joined, context.ShapeInput(i + 1), axis);
  }
}

int PackAxis(const ShapeContext& context, int rank) {
  return CanonicalAxis(context.attr("axis").as_int(), rank + 1);
}

void PackShape(ShapeContext& context) {
  RF_REQUIRE(context.num_inputs() > 0, "it needs at least one value");
  Shape shape = context.shape(0);
  for (int i = 1; i < context.num_inputs(); ++i) {
    if (shape == context.shape(i)) continue;
    shape = MergeShapes(shape, context.shape(i), "the shapes of all values");
  }
  if (shape.has_rank()) shape.dims().insert(PackAxis(context, shape.rank()), context.num_inputs());
  context.set_output_shape(0, std::move(shape));
}

void PackCpu(KernelContext& context) {
  const Tensor& first = context.input(0);
  if (context.num_inputs() == 1)
    return context.set_output(0, first.Reshaped(context.output_shape(0)));
  JoinInputs(context, context.num_inputs(), PackAxis(context, first.rank()));
}

void PackGrad(GradContext& context) {
  const Values parts = Apply("Unpack", {context.grad()},
                             {{"num", context.num_inputs()}, {"axis", context.attr("axis")}});
  for (int i = 0; i < parts.size(); ++i) context.set(i, parts[i]);
}

}  // namespace

RF_OP_FAMILY(JoinOps) {
  // Only the axis is read, but its position varies. The values are saved along with it.
  Op("ConcatV2(values: N * T, axis: Tidx) -> output: T")
      .Types("Tidx", kIndices)
      .Traits(kRearranges)
      .Shape(ConcatShape)
      .Cpu(ConcatCpu)
      .Grad(ConcatGrad, kSaveInputs)
      .Batch(BatchConcat);

  Op("ConcatOffset(concat_dim: int32, shape: N * shape_type) -> offset: N * shape_type")
      .Types("shape_type", kIndices)
      .Shape(ConcatOffsetShape)
      .Cpu(ConcatOffsetCpu)
      .NoGrad();

  Op("Pack(values: N * T; axis: int = 0) -> output: T")
      .Traits(kRearranges)
      .Shape(PackShape)
      .Cpu(PackCpu)
      .Grad(PackGrad)
      .Batch(BatchPack);
}

}  // namespace rillflow
