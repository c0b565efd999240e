// Sums and means of chosen rows, by segment: a gather and a segment reduction in one pass.
#include <cmath>

#include "tensorflow/core/kernels/cpu/movement/indexed_rows.h"
#include "tensorflow/core/kernels/cpu/sparse/row_sums.h"
#include "tensorflow/core/ops/checks/checks.h"
#include "tensorflow/core/ops/sparse/family.h"

namespace rillflow::sparse {
namespace {

// The shape of an output with the rows of input 0. A fourth input says how many there are.
Shape RowsShape(const ShapeContext& context) {
  RequireMinRank(context.shape(0), 1, "the data");
  MergeShapes(WithRank(context.shape(1), 1, "indices"),
              WithRank(context.shape(2), 1, "segment_ids"),
              "the shapes of indices and segment_ids");
  const int64_t rows = context.num_inputs() == 4 ? CountInput(context, 3) : kUnknownDim;
  return Concatenate({rows}, context.shape(0).Slice(1));
}

void PoolCpu(KernelContext& context, Divisor divisor) {
  const Tensor& data = context.input(0);
  const Tensor picks = RowNumbers(context.input(1), data.dim(0));
  const Tensor ids = Converted(context.input(2), DType::kInt64);
  int64_t last = 0;
  for (int64_t id : AsSpan(ids)) {
    RF_REQUIRE(id >= last, "segment ids must be sorted and not negative, but ", id, " follows ",
               last);
    last = id;
  }
  Shape shape = context.output_shape(0);
  const int64_t needed = ids.size() > 0 ? AddDims(last, 1) : 0;
  if (shape[0] == kUnknownDim) shape[0] = needed;
  RF_REQUIRE(needed <= shape[0], "segment ids must be less than num_segments, ", shape[0],
             ", but one is ", last);
  SumRows(data, {AsSpan(picks), AsSpan(ids), {}, divisor}, context.AllocateOutput(0, shape));
}

// Adds each segment's gradient, scaled as its sum was, to the `targets` of the segment's members.
void SpreadGradient(const KernelContext& context, Divisor divisor, IntSpan targets,
                    const Tensor& output) {
  const Tensor& gradient = context.input(0);
  const Tensor ids = RowNumbers(context.input(2), gradient.dim(0), "segment_ids");
  RowTerms terms{AsSpan(ids), targets};
  if (divisor != Divisor::kNone && output.size() > 0) {
    std::vector<double> counts(gradient.dim(0));
    for (int64_t id : terms.picks) ++counts[id];
    const Tensor weights(DType::kFloat64, ids.shape());
    double* next = weights.mutable_data<double>();
    for (int64_t id : terms.picks) {
      *next++ = 1 / (divisor == Divisor::kCount ? counts[id] : std::sqrt(counts[id]));
    }
    terms.weights =
        output.dtype() == DType::kFloat64 ? weights : Converted(weights, DType::kFloat32);
  }
  SumRows(gradient, terms, output);
}

// Gives only the rows of the gradient that were picked, and their numbers.
void CompactGradientCpu(KernelContext& context, Divisor divisor) {
  const Tensor picks = RowNumbers(context.input(1), context.input(3).IntAt(0));
  const Groups groups(picks.Reshaped({picks.size(), 1}), FirstColumns(1));
  Shape shape = context.shape(0);
  shape[0] = groups.size();
  SpreadGradient(context, divisor, AsSpan(groups.Ids()), context.AllocateOutput(0, shape));
  context.set_output(1, TakeRows(context.input(1), groups.Leaders()));
}

void PoolGrad(GradContext& context, const std::string& name) {
  const Value shape = context.ShapeOfInput(0), rows = Call("GatherV2", {shape, Int(0), Int(0)});
  const Values inputs = {context.grad(), context.input(1), context.input(2), rows};
  if (!context.attr("sparse_gradient").as_bool())
    return context.set(0, Call(name + "Grad", inputs));
  const Values compact = Apply(name + "GradV2", inputs);
  context.set(0, {compact[0], compact[1], shape});
}

// The gradient of a gradient op pools again. `picks` are rows of that op's first output.
void PoolAgain(GradContext& context, const std::string& name, const Value& picks) {
  const Value segments = Call("GatherV2", {context.ShapeOfInput(0), Int(0), Int(0)});
  context.set(0,
              Call(name + "WithNumSegments", {context.grad(), picks, context.input(2), segments}));
}

OpDef& SegmentOp(const std::string& name, std::string_view first, std::string_view rest) {
  return Op(StrCat(name, "(", first, ": T, indices: Tidx, segment_ids: Tsegmentids", rest))
      .Types("T", kFloating)
      .Types("Tidx", kIndices)
      .Types("Tsegmentids", kIndices)
      .Shape([](ShapeContext& context) { context.set_output_shape(0, RowsShape(context)); });
}

void Pooling(const std::string& name, Divisor divisor, DTypeSet types) {
  constexpr Saved kIds = SaveInput(1) | SaveInput(2);
  constexpr std::string_view kEnd = "; sparse_gradient: bool = false) -> output: T";
  OpDef& sized =
      SegmentOp(name + "WithNumSegments", "data", StrCat(", num_segments: Tnumsegments", kEnd))
          .Types("Tnumsegments", kIndices);
  const auto define = [&](OpDef& op) {
    op.Types("T", types)
        .Cpu([divisor](KernelContext& context) { PoolCpu(context, divisor); })
        .Grad([name](GradContext& context) { PoolGrad(context, name); }, kIds);
  };
  define(sized);
  define(SegmentOp(name, "data", kEnd));
  SegmentOp(name + "Grad", "grad", ", output_dim0: int32) -> output: T")
      .Cpu([divisor](KernelContext& context) {
        const Tensor picks = RowNumbers(context.input(1), context.output().dim(0));
        SpreadGradient(context, divisor, AsSpan(picks), context.output());
      })
      .Grad([name](GradContext& context) { PoolAgain(context, name, context.input(1)); }, kIds);
  SegmentOp(name + "GradV2", "grad",
            ", dense_output_dim0: int32) -> output: T, sorted_unique_indices: Tidx")
      .Shape([](ShapeContext& context) {
        Shape shape = RowsShape(context);
        if (shape.has_rank()) shape[0] = kUnknownDim;
        context.set_output_shape(0, shape);
        context.set_output_shape(1, {kUnknownDim});
      })
      .Cpu([divisor](KernelContext& context) { CompactGradientCpu(context, divisor); })
      .Grad(
          [name](GradContext& context) {
            const Value places = Call("LowerBound", {Reshape(context.output(1), Dims{1, -1}),
                                                     Reshape(context.input(1), Dims{1, -1})});
            PoolAgain(context, name, Reshape(places, Dims{-1}));
          },
          kIds | SaveOutput(1));
}

RF_OP_FAMILY(SparseSegments) {
  Pooling("SparseSegmentSum", Divisor::kNone, kReal);
  Pooling("SparseSegmentMean", Divisor::kCount, kFloating);
  Pooling("SparseSegmentSqrtN", Divisor::kRootOfCount, kFloating);
}

}  // namespace
}  // namespace rillflow::sparse
