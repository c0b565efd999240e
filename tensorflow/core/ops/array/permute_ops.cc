// Ops that put the elements of a tensor in another order.
#include <algorithm>

#include "tensorflow/core/kernels/cpu/movement/rearrange.h"
#include "tensorflow/core/kernels/cpu/movement/transpose.h"
#include "tensorflow/core/ops/array/batching.h"
#include "tensorflow/core/ops/array/family.h"

namespace rillflow {
namespace {

// The canonical form of axes that must differ.
Dims DistinctAxes(const Tensor& given, int rank, std::string_view what) {
  Dims axes;
  for (int64_t entry : given.ToInts()) {
    const int axis = CanonicalAxis(entry, rank, what);
    RF_REQUIRE(std::ranges::count(axes, axis) == 0, what, " names axis ", axis, " twice in [",
               StrJoin(given.ToInts()), "]");
    axes.push_back(axis);
  }
  return axes;
}

void TransposeShape(ShapeContext& context) {
  const Shape input =
      WithAxisPerEntry(context.shape(0), WithRank(context.shape(1), 1, "perm")[0], "perm");
  const Tensor* perm = context.constant(1);
  context.set_output_shape(
      0, perm ? Shape(Permute(input.dims(), DistinctAxes(*perm, input.rank(), "perm")))
              : KeepOnlyRank(input));
}

void TransposeCpu(KernelContext& context) {
  const Tensor& input = context.input(0);
  const Dims perm = DistinctAxes(context.input(1), input.rank(), "perm");
  if (KeepsElementOrder(input.shape().dims(), perm)) {
    context.set_output(0, input.Reshaped(context.output_shape(0)));
  } else {
    TransposeInto(input, perm, context.output());
  }
}

void TransposeGrad(GradContext& context) {
  Value perm = context.input(1);
  if (const Tensor* known = perm.constant()) {
    perm = Ints(DistinctAxes(*known, known->size(), "perm"));
  } else {
    perm = Call("FloorMod", {Cast(perm, kSizeType), CountOf(perm)});
  }
  context.set(0, Apply(context.op(), {context.grad(), Call("InvertPermutation", {perm})})[0]);
}

void InvertPermutationCpu(KernelContext& context) {
  const int64_t count = context.input(0).size();
  const Tensor places = RowNumbers(context.input(0), count, "x");
  Dims inverse(count, -1);
  for (int64_t i = 0; i < count; ++i) {
    const int64_t place = places.data<int64_t>()[i];
    RF_REQUIRE(inverse[place] < 0, "x must be a permutation, but holds ", place, " twice");
    inverse[place] = i;
  }
  context.set_output(0, Tensor::Ints(inverse, context.dtype(0)));
}

void ReverseShape(ShapeContext& context) {
  const Shape& input = context.shape(0);
  WithRank(context.shape(1), 1, "axis");
  if (const Tensor* axes = context.constant(1); axes && input.has_rank()) {
    DistinctAxes(*axes, input.rank(), "axis");
  }
  context.set_output_shape(0, input);
}

void ReverseCpu(KernelContext& context) {
  const Tensor& input = context.input(0);
  Reverse(input, DistinctAxes(context.input(1), input.rank(), "axis"), context.output());
}

void ReverseSequenceShape(ShapeContext& context) {
  Shape shape = context.shape(0);
  const int64_t count = WithRank(context.shape(1), 1, "seq_lengths")[0];
  const int64_t batch = context.attr("batch_dim").as_int();
  const int64_t sequence = context.attr("seq_dim").as_int();
  RF_REQUIRE(batch != sequence && std::min(batch, sequence) >= 0 &&
                 (!shape.has_rank() || std::max(batch, sequence) < shape.rank()),
             "batch_dim and seq_dim must be two axes of the shape ", shape,
             " counted from 0, but are ", batch, " and ", sequence);
  if (shape.has_rank()) {
    shape[batch] = MergeDims(shape[batch], count, "the batch size and the size of seq_lengths");
  }
  context.set_output_shape(0, std::move(shape));
}

void ReverseSequenceCpu(KernelContext& context) {
  const Tensor& input = context.input(0);
  const int sequence = context.attr("seq_dim").as_int();
  const Tensor lengths =
      RowNumbers(context.input(1), AddDims(input.dim(sequence), 1), "seq_lengths");
  ReverseSequences(input, IntSpan(lengths.data<int64_t>(), lengths.size()),
                   context.attr("batch_dim").as_int(), sequence, context.output());
}

// Reversing is its own transpose.
void ReverseGrad(GradContext& context) {
  context.set(0, Apply(context.op(), {context.grad(), context.input(1)},
                       CopyAttrs(context, {"seq_dim", "batch_dim"}))[0]);
}

void RollShape(ShapeContext& context) {
  const Shape& input = context.shape(0);
  RequireMinRank(input, 1, "input");
  const Shape lists =
      MergeShapes(context.shape(1), context.shape(2), "the shapes of shift and axis");
  RF_REQUIRE(lists.rank() <= 1, "shift and axis must be scalars or vectors, but have shape ",
             lists);
  if (const std::optional<Dims> axes = context.IntsInput(2); axes && input.has_rank()) {
    for (int64_t axis : *axes) CanonicalAxis(axis, input.rank());
  }
  context.set_output_shape(0, input);
}

void RollCpu(KernelContext& context) {
  const Tensor& input = context.input(0);
  if (input.size() == 0) return;
  Dims shifts(input.rank(), 0);
  for (int64_t i = 0; i < context.input(1).size(); ++i) {
    const int axis = CanonicalAxis(context.input(2).IntAt(i), input.rank());
    const int64_t size = input.dim(axis);
    shifts[axis] = (shifts[axis] + context.input(1).IntAt(i) % size + size) % size;
  }
  Roll(input, shifts, context.output());
}

void RollGrad(GradContext& context) {
  const Value back = -Cast(context.input(1), DType::kInt64);
  context.set(0, Call("Roll", {context.grad(), back, context.input(2)}));
}

}  // namespace

RF_OP_FAMILY(PermuteOps) {
  Op("Transpose(x: T, perm: Tperm) -> y: T")
      .Types("Tperm", kIndices)
      .Traits(kRearranges)
      .Shape(TransposeShape)
      .Cpu(TransposeCpu)
      .Grad(TransposeGrad, SaveInput(1))
      .Batch(BatchTranspose);

  Op("ConjugateTranspose(x: T, perm: Tperm) -> y: T")
      .Types("Tperm", kIndices)
      .Shape(TransposeShape)
      .Expand([](ExpandContext& context) {
        context.set_output(0, Conj(Call("Transpose", context.inputs())));
      })
      .Grad(TransposeGrad, SaveInput(1));

  Op("InvertPermutation(x: T) -> y: T")
      .Types("T", kIndices)
      .Shape([](ShapeContext& context) {
        context.set_output_shape(0, WithRank(context.shape(0), 1, "x"));
      })
      .Cpu(InvertPermutationCpu)
      .NoGrad();

  Op("ReverseV2(tensor: T, axis: Tidx) -> output: T")
      .Types("T", kNumeric | DType::kBool | DType::kString)
      .Types("Tidx", kIndices)
      .Traits(kRearranges)
      .Shape(ReverseShape)
      .Cpu(ReverseCpu)
      .Grad(ReverseGrad, SaveInput(1))
      .Batch(BatchAlongAxes());

  Op("ReverseSequence(input: T, seq_lengths: Tlen; seq_dim: int, batch_dim: int = 0) -> output: T")
      .Types("Tlen", kIndices)
      .Shape(ReverseSequenceShape)
      .Cpu(ReverseSequenceCpu)
      .Grad(ReverseGrad, SaveInput(1));

  Op("Roll(input: T, shift: Tshift, axis: Taxis) -> output: T")
      .Types("Tshift", kIndices)
      .Types("Taxis", kIndices)
      .Traits(kRearranges)
      .Shape(RollShape)
      .Cpu(RollCpu)
      .Grad(RollGrad, SaveInput(1) | SaveInput(2))
      .Batch(BatchAlongAxes(/*data=*/0, /*axes=*/2));
}

}  // namespace rillflow
