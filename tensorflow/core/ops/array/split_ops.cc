// Ops that cut a tensor into parts along an axis.
#include "tensorflow/core/kernels/cpu/movement/rearrange.h"
#include "tensorflow/core/ops/array/batching.h"
#include "tensorflow/core/ops/array/family.h"

namespace rillflow {
namespace {

void SplitAlong(KernelContext& context, const Tensor& whole, int axis) {
  const int64_t rows = whole.shape().Slice(0, axis).num_elements();
  if (rows == 1 || context.num_outputs() == 1) {
    for (int64_t i = 0, offset = 0; i < context.num_outputs(); ++i) {
      context.set_output(i, whole.View(offset, context.output_shape(i)));
      offset += context.results()[i].size();
    }
    return;
  }
  SmallVector<const Tensor*, 8> parts;
  for (int i = 0; i < context.num_outputs(); ++i) parts.push_back(&context.output(i));
  SplitColumns(whole, rows, parts);
}

Values OutputGradients(const GradContext& context) {
  Values gradients;
  for (int i = 0; i < context.num_outputs(); ++i) gradients.push_back(context.grad(i));
  return gradients;
}

// Gives the sizes of the parts, from that of the whole along the axis.
using PartSizes = Dims (*)(const ShapeContext&, int64_t whole);

Dims EqualSizes(const ShapeContext& context, int64_t whole) {
  const int count = context.num_outputs();
  RF_REQUIRE(whole < 0 || whole % count == 0, "an axis of size ", whole, " cannot be split into ",
             count, " equal parts (the shape is ", context.shape(1), ")");
  return Dims(count, whole < 0 ? kUnknownDim : whole / count);
}

Dims GivenSizes(const ShapeContext& context, int64_t whole) {
  const PartialInts given = PartialInts::Vector(context, 1, "size_splits");
  MergeDims(context.shape(1).dim(0), context.num_outputs(),
            "the size of size_splits and num_split");
  Dims sizes;
  int wildcard = -1;
  int64_t total = 0;
  for (int i = 0; i < context.num_outputs(); ++i) {
    if (given[i] == -1 && wildcard < 0) {
      wildcard = i;
      sizes.push_back(kUnknownDim);
    } else {
      sizes.push_back(given.Size(i, "all but one of size_splits"));
      total = AddDims(total, sizes[i]);
    }
  }
  if (total < 0 || whole < 0) return sizes;
  RF_REQUIRE(wildcard < 0 ? total == whole : total <= whole, "size_splits must add up to ", whole,
             ", but is ", given, " (the shape is ", context.shape(0), ")");
  if (wildcard >= 0) sizes[wildcard] = whole - total;
  return sizes;
}

// The two split ops differ in where they take the value and the axis.
OpDef& SplitOp(std::string_view signature, int value, int axis_input, PartSizes part_sizes) {
  auto shape = [=](ShapeContext& context) {
    RF_REQUIRE(context.num_outputs() > 0, "num_split must be positive, but is 0");
    const Shape& whole = context.shape(value);
    RequireMinRank(whole, 1, "value");
    const std::optional<int> axis = AxisInput(context, axis_input, whole.rank());
    const Dims sizes = part_sizes(context, axis ? whole[*axis] : kUnknownDim);
    for (int i = 0; i < sizes.size(); ++i) {
      context.set_output_shape(i, axis ? whole : KeepOnlyRank(whole));
      if (axis) context.output_shape(i)[*axis] = sizes[i];
    }
  };
  auto kernel = [=](KernelContext& context) {
    const Tensor& whole = context.input(value);
    SplitAlong(context, whole, *AxisInput(context, axis_input, whole.rank()));
  };
  auto gradient = [=](GradContext& context) {
    Values inputs = OutputGradients(context);
    inputs.push_back(context.input(axis_input));
    context.set(value, context.num_outputs() == 1 ? inputs[0] : Call("ConcatV2", inputs));
  };
  return Op(signature)
      .Traits(kRearranges)
      .Shape(shape)
      .Cpu(kernel)
      .Grad(gradient, SaveInput(axis_input))
      .Batch(BatchAlongAxes(value, axis_input));
}

int UnpackAxis(const ShapeContext& context) {
  return CanonicalAxis(context.attr("axis").as_int(), context.shape(0).rank());
}

void UnpackShape(ShapeContext& context) {
  Shape part = context.shape(0);
  if (!part.has_rank()) return;
  const int axis = UnpackAxis(context);
  MergeDims(part[axis], context.num_outputs(), "the size of the axis and num");
  part.dims().erase(axis);
  for (int i = 0; i < context.num_outputs(); ++i) context.set_output_shape(i, part);
}

}  // namespace

RF_OP_FAMILY(SplitOps) {
  SplitOp("Split(split_dim: int32, value: T; num_split: int) -> output: num_split * T",
          /*value=*/1, /*axis_input=*/0, EqualSizes);

  SplitOp(
      "SplitV(value: T, size_splits: Tlen, split_dim: int32; num_split: int)"
      " -> output: num_split * T",
      /*value=*/0, /*axis_input=*/2, GivenSizes)
      .Types("Tlen", kIndices | DType::kInt8);

  Op("Unpack(value: T; num: int, axis: int = 0) -> output: num * T")
      .Traits(kRearranges)
      .Shape(UnpackShape)
      .Cpu([](KernelContext& context) {
        SplitAlong(context, context.input(0), UnpackAxis(context));
      })
      .Grad([](GradContext& context) {
        context.set(0, Call("Pack", OutputGradients(context), CopyAttrs(context, {"axis"})));
      })
      .Batch(BatchUnpack);
}

}  // namespace rillflow
