// Ops that see the same memory in another way.
#include "tensorflow/core/ops/array/batching.h"
#include "tensorflow/core/ops/array/family.h"

namespace rillflow {
namespace {

int64_t ProductOfNonzero(const Shape& shape) {
  int64_t product = 1;
  for (int64_t size : shape.dims()) product = MultiplyDims(product, size == 0 ? 1 : size);
  return product;
}

void ReshapeShape(ShapeContext& context) {
  if (context.shape(1).is_scalar()) {
    Throw(Mistake::kValue, "shape must be a vector of sizes, such as [-1], but is a scalar");
  }
  const PartialInts sizes = PartialInts::Vector(context, 1, "shape");
  if (sizes.size() < 0) return;
  RF_REQUIRE(sizes.size() <= kMaxRank, "a tensor has at most ", kMaxRank, " axes, not ",
             sizes.size());
  Shape& output = context.output_shape(0) = Shape::UnknownDims(sizes.size());
  Shape known;
  int open_axis = -1, wildcards = 0;
  for (int axis = 0; axis < sizes.size(); ++axis) {
    const std::optional<int64_t> size = sizes[axis];
    wildcards += size == -1;
    RF_REQUIRE(size.value_or(0) >= -1, "size ", axis, " must be non-negative, not ", *size,
               " (shape ", sizes, ")");
    RF_REQUIRE(wildcards <= 1, "only one size may be -1, but shape is ", sizes);
    if (size.value_or(-1) == -1) {
      open_axis = axis;
    } else {
      known.dims().push_back(output[axis] = *size);
    }
  }

  const Shape& input = context.shape(0);
  const int64_t count = input.num_elements(), known_count = known.num_elements();
  const int open_axes = output.rank() - known.rank();
  if (count < 0) return;
  // Other programs match on this wording.
  RF_REQUIRE(open_axes == 0 || known_count == 0 ? count == known_count : count % known_count == 0,
             "Input to reshape is a tensor with ", count, " values, but the requested shape ",
             open_axes ? "requires a multiple of " : "has ", known_count, " (", input,
             " cannot take the shape ", sizes, ")");
  if (open_axes != 1) return;
  if (known_count > 0) {
    output[open_axis] = count / known_count;
  } else if (wildcards == 1) {
    // Any size would do. This one keeps the meaning of [batch, -1] for an empty batch.
    output[open_axis] = ProductOfNonzero(input) / ProductOfNonzero(known);
  }
}

void ExpandDimsShape(ShapeContext& context) {
  const Shape& input = context.shape(0);
  const int rank = input.has_rank() ? input.rank() + 1 : -1;
  if (const std::optional<int> axis = AxisInput(context, 1, rank)) {
    context.set_output_shape(0, input);
    context.output_shape(0).dims().insert(*axis, 1);
  } else if (input.has_rank()) {
    context.set_output_shape(0, Shape::UnknownDims(rank));
  }
}

void SqueezeShape(ShapeContext& context) {
  const Shape& input = context.shape(0);
  const Dims axes = context.attr("squeeze_dims").as_ints();
  if (!input.has_rank() || (axes.empty() && !input.is_fully_defined())) return;
  SmallVector<bool, 8> chosen(input.rank(), false);
  for (int64_t given : axes) {
    const int axis = CanonicalAxis(given, input.rank());
    RF_REQUIRE(Compatible(input[axis], 1), "only axes of size 1 can be removed, but axis ", given,
               " of the shape ", input, " has size ", input[axis]);
    chosen[axis] = true;
  }
  Dims kept;
  for (int axis = 0; axis < input.rank(); ++axis) {
    if (axes.empty() ? input[axis] != 1 : !chosen[axis]) kept.push_back(input[axis]);
  }
  context.set_output_shape(0, std::move(kept));
}

OpDef& ViewOp(std::string_view signature, ShapeFunction shape) {
  return Op(signature)
      .Traits(kView | kRearranges)
      .Shape(std::move(shape))
      .Cpu([](KernelContext& context) {
        context.set_output(0, context.input(0).Reshaped(context.output_shape(0)));
      })
      .Grad([](GradContext& context) {
        context.set(0, Reshape(context.grad(), context.ShapeOfInput(0, kSizeType)));
      });
}

void EnsuredShape(ShapeContext& context) {
  const Shape& expected = context.attr("shape").as_shape();
  RF_REQUIRE(Compatible(context.shape(0), expected), "the shape ", context.shape(0),
             " is not compatible with the expected shape ", expected);
  context.ForwardInput(0, 0);
  context.set_output_shape(0, MergeShapes(context.shape(0), expected));
}

void BitcastShape(ShapeContext& context) {
  const int64_t from = DTypeSize(context.dtype(0)), to = DTypeSize(context.output_dtype(0));
  Shape shape = context.shape(0);
  if (from > to) {
    shape = Concatenate(shape, {from / to});
  } else if (from < to) {
    RF_REQUIRE(!shape.is_scalar() && Compatible(shape.dim(-1), to / from), "to turn ",
               context.dtype(0), " into ", context.output_dtype(0),
               " the last axis must have size ", to / from, ", but the shape is ", shape);
    shape = shape.Slice(0, -1);
  }
  context.set_output_shape(0, std::move(shape));
}

void BitcastCpu(KernelContext& context) {
  const DType dtype = context.output_dtype(0);
  Tensor input = context.input(0);
  // A slice of narrow elements can start between two wide ones.
  if (reinterpret_cast<uintptr_t>(input.data()) % DTypeSize(dtype) != 0) input = input.Clone();
  context.set_output(0,
                     Tensor(dtype, context.output_shape(0), input.buffer(), input.mutable_data()));
}

}  // namespace

RF_OP_FAMILY(ReshapeOps) {
  ViewOp("Reshape(tensor: T, shape: Tshape) -> output: T", ReshapeShape)
      .Types("Tshape", kIndices)
      .Batch(BatchReshape);
  ViewOp("ExpandDims(input: T, dim: Tdim) -> output: T", ExpandDimsShape)
      .Types("Tdim", kIndices)
      .Batch(BatchExpandDims);
  ViewOp("Squeeze(input: T; squeeze_dims: list(int) = []) -> output: T", SqueezeShape)
      .Batch(BatchSqueeze);
  ViewOp("EnsureShape(input: T; shape: shape) -> output: T", EnsuredShape)
      .Grad(ForwardGradients)
      .Batch(BatchEnsureShape);

  Op("Bitcast(input: T; type: type) -> output: type")
      .Types("T", kNumeric | kQuantized)
      .Types("type", kNumeric | kQuantized)
      .Shape(BitcastShape)
      .Cpu(BitcastCpu)
      .Batch(BatchLeadingAxes());
}

}  // namespace rillflow
