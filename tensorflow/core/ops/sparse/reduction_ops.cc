// Sums, maxima and softmax over the entries of a sparse tensor. The implicit zeros take no part.
#include "tensorflow/core/kernels/cpu/reduction/segment.h"
#include "tensorflow/core/ops/sparse/family.h"

namespace rillflow::sparse {
namespace {

constexpr std::string_view kArguments =
    "(input_indices: int64, input_values: T, input_shape: int64, reduction_axes: int32;"
    " keep_dims: bool = false) -> ";

// For each axis of the output, the input's axis that it is, or -1 for a reduced one that is kept.
Dims OutputAxes(const OpContext& context, int rank, IntSpan reduced) {
  Dims axes = FirstColumns(rank), remaining;
  for (int64_t axis : reduced) axes[CanonicalAxis(axis, rank)] = -1;
  for (int64_t axis : axes) {
    if (axis >= 0 || context.attr("keep_dims").as_bool()) remaining.push_back(axis);
  }
  return remaining;
}

Dims OutputSizes(IntSpan sizes, IntSpan axes) {
  Dims output;
  for (int64_t axis : axes) output.push_back(axis < 0 ? 1 : sizes[axis]);
  return output;
}

Shape ReducedShape(const ShapeContext& context) {
  CheckParts(context);
  RF_REQUIRE(context.shape(3).rank() <= 1,
             "reduction_axes must be a scalar or a vector, but has shape ", context.shape(3));
  const Shape input = context.ShapeInput(2, "input_shape");
  const auto reduced = context.IntsInput(3);
  if (!input.has_rank() || !reduced) return Shape::UnknownRank();
  return OutputSizes(input.dims(), OutputAxes(context, input.rank(), *reduced));
}

// The entries at their coordinates in the output, where several may meet.
Entries Project(const KernelContext& context) {
  const Entries entries = ReadEntries(context).RequireInBounds();
  const Dims axes = OutputAxes(context, entries.rank(), context.input(3).ToInts());
  const Tensor indices(DType::kInt64, {entries.size(), axes.size()});
  int64_t* next = indices.mutable_data<int64_t>();
  for (int64_t i = 0; i < entries.size(); ++i) {
    for (int64_t axis : axes) *next++ = axis < 0 ? 0 : entries[i][axis];
  }
  return {indices, entries.values, OutputSizes(entries.shape, axes)};
}

OpDef& ToDense(std::string_view name, Reducer reducer, DTypeSet types) {
  return Op(StrCat(name, kArguments, "output: T"))
      .Types("T", types)
      .Shape([](ShapeContext& context) { context.set_output_shape(0, ReducedShape(context)); })
      .Cpu([reducer](KernelContext& context) {
        const Entries entries = Project(context);
        const Tensor &output = context.output(), ids = entries.FlatPositions();
        ReduceSegments(reducer, entries.values, ids, EmptySegment::kZero,
                       output.Reshaped({output.size()}));
      });
}

Tensor ReduceGroups(Reducer reducer, const Tensor& values, const Tensor& ids, int64_t groups) {
  Tensor results(values.dtype(), {groups});
  ReduceSegments(reducer, values, ids, EmptySegment::kZero, results);
  return results;
}

void ToSparse(std::string_view name, Reducer reducer, DTypeSet types) {
  Op(StrCat(name, kArguments, "output_indices: int64, output_values: T, output_shape: int64"))
      .Types("T", types)
      .Shape([](ShapeContext& context) {
        SetPartShapes(context, {.rank = ReducedShape(context).rank()});
      })
      .Cpu([reducer](KernelContext& context) {
        const Entries entries = Project(context);
        const Groups groups(entries.indices, FirstColumns(entries.rank()));
        WriteEntries(context, {TakeRows(entries.indices, groups.Leaders()),
                               ReduceGroups(reducer, entries.values, groups.Ids(), groups.size()),
                               entries.shape});
      });
}

void SumGrad(GradContext& context) {
  const Value &shape = context.input(2), rank = SizeOf(shape, 0);
  const Value axes = Call("FloorMod", {Reshape(context.input(3), Dims{-1}), rank});
  const Value times_reduced = Call("UnsortedSegmentSum", {OnesLike(axes), axes, rank});
  const Value kept = Cast(Call("Equal", {times_reduced, Int(0)}), DType::kInt64);
  const Value gradient = Reshape(context.grad(), (shape - 1) * kept + 1);
  context.set(1, Call("GatherNd", {gradient, context.input(0) * kept}));
}

void SoftmaxShape(ShapeContext& context) {
  const Sizes sizes = CheckParts(context);
  RF_REQUIRE(sizes.rank == kUnknownDim || sizes.rank >= 2, "the rank must be at least 2, but is ",
             sizes.rank);
  context.set_output_shape(0, {sizes.entries});
}

void SoftmaxCpu(KernelContext& context) {
  const Entries entries = ReadEntries(context);
  const DType dtype = entries.values.dtype();
  const Groups groups(entries.indices, FirstColumns(entries.rank() - 1));
  const Tensor ids = groups.Ids();
  const auto per_entry = [&](Reducer reducer, const Tensor& values) {
    return TakeRows(ReduceGroups(reducer, values, ids, groups.size()), AsSpan(ids));
  };
  const Tensor logits =
      Converted(entries.values, kHalves.contains(dtype) ? DType::kFloat32 : dtype);
  const Tensor powers =
      Compute("Exp", {Compute("Sub", {logits, per_entry(Reducer::kMax, logits)})});
  context.set_output(
      0, Converted(Compute("RealDiv", {powers, per_entry(Reducer::kSum, powers)}), dtype));
}

void SoftmaxGrad(GradContext& context) {
  const Value &indices = context.input(0), &shape = context.input(2), &output = context.output();
  const Value sums = Call("SparseReduceSum", {indices, context.grad() * output, shape, Ints({-1})},
                          {{"keep_dims", true}});
  context.set(1, Call("SparseDenseCwiseAdd", {indices, context.grad(), shape, -sums}) * output);
}

RF_OP_FAMILY(SparseReductions) {
  constexpr Saved kLayout = SaveInput(0) | SaveInput(2);
  ToDense("SparseReduceSum", Reducer::kSum, kNumeric).Grad(SumGrad, kLayout | SaveInput(3));
  ToDense("SparseReduceMax", Reducer::kMax, kReal);
  ToSparse("SparseReduceSumSparse", Reducer::kSum, kNumeric);
  ToSparse("SparseReduceMaxSparse", Reducer::kMax, kReal);
  Op("SparseSoftmax(sp_indices: int64, sp_values: T, sp_shape: int64) -> output: T")
      .Types("T", kFloating)
      .Shape(SoftmaxShape)
      .Cpu(SoftmaxCpu)
      .Grad(SoftmaxGrad, kLayout | SaveOutput(0));
}

}  // namespace
}  // namespace rillflow::sparse
