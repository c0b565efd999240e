// Ops that reduce the rows of a tensor that share a segment id.

#include "tensorflow/core/kernels/cpu/reduction/segment.h"
#include "tensorflow/core/ops/checks/checks.h"
#include "tensorflow/core/ops/reduction/batching.h"
#include "tensorflow/core/runtime/gradients.h"

namespace rillflow {
namespace {

// The shape of `segments` rows, each like what follows the ids' axes in the data.
Shape SegmentsShape(int64_t segments, const Shape& data, const Shape& ids) {
  return Concatenate({segments}, ShapeOfLabelled(data, ids, "segment_ids"));
}

OpDef& Unsorted(std::string_view name, Reducer reducer, DTypeSet types) {
  return Op(StrCat(name,
                   "(data: T, segment_ids: Tindices, num_segments: Tnumsegments) -> output: T"))
      .Types("T", types)
      .Types("Tindices", kIndices | DType::kInt16)
      .Types("Tnumsegments", kIndices)
      .Shape([](ShapeContext& context) {
        context.set_output_shape(
            0, SegmentsShape(CountInput(context, 2), context.shape(0), context.shape(1)));
      })
      .Cpu([reducer](KernelContext& context) {
        ReduceSegments(reducer, context.input(0), context.input(1), EmptySegment::kNeutral,
                       context.output());
      })
      .Batch(BatchSegments);
}

// One more than the last id.
int64_t CountSortedSegments(const Tensor& ids) {
  int64_t last = 0;
  for (int64_t i = 0; i < ids.size(); ++i) {
    const int64_t id = ids.IntAt(i);
    RF_REQUIRE(id >= last, "segment ids must be sorted and not negative, but element ", i, " is ",
               id);
    last = id;
  }
  return ids.size() > 0 ? AddDims(last, 1) : 0;
}

OpDef& Sorted(std::string_view name, Reducer reducer, DTypeSet types) {
  return Op(StrCat(name, "(data: T, segment_ids: Tindices) -> output: T"))
      .Types("T", types)
      .Types("Tindices", kIndices)
      .Shape([](ShapeContext& context) {
        const Shape ids = WithRank(context.shape(1), 1, "segment_ids");
        context.set_output_shape(0, SegmentsShape(kUnknownDim, context.shape(0), ids));
      })
      .Cpu([reducer](KernelContext& context) {
        Shape shape = context.output_shape(0);
        shape[0] = CountSortedSegments(context.input(1));
        ReduceSegments(reducer, context.input(0), context.input(1),
                       reducer == Reducer::kProd ? EmptySegment::kNeutral : EmptySegment::kZero,
                       context.AllocateOutput(0, shape));
      })
      .Batch(BatchSegments);
}

bool MayDropRows(const GradContext& context) {
  const bool is_sorted = context.num_inputs() == 2;
  const Tensor* ids = context.input(1).constant();
  if (is_sorted || !ids) return !is_sorted;
  for (int64_t i = 0; i < ids->size(); ++i) {
    if (ids->IntAt(i) < 0) return true;
  }
  return false;
}

// Gives each row of the data its segment's row of `segments`, or zeros if it has no segment.
Value PerRow(const GradContext& context, const Value& segments) {
  if (!MayDropRows(context)) return Call("GatherV2", {segments, context.input(1), Int(0)});
  const Value padded = Concat({ZerosLike(Sum(segments, {0}, true)), segments});
  const Value ids = Cast(context.input(1), DType::kInt64);
  return Call("GatherV2", {padded, Call("Maximum", {ids + 1, Int(0, ids.dtype())}), Int(0)});
}

// Reduces something of the data's shape over the same segments.
Value PerSegment(const GradContext& context, std::string_view op, const Value& rows) {
  return Call(op, {rows, context.input(1), SizeOf(context.grad(), 0, DType::kInt64)});
}

void SegmentSumGrad(GradContext& context) { context.set(0, PerRow(context, context.grad())); }

// Divides each segment's gradient by the sum of its rows' `weights`.
Value Share(const GradContext& context, const Value& weights) {
  const DType dtype = context.input_dtype(0);
  const DType wide = kHalves.contains(dtype) ? DType::kFloat32 : dtype;
  const Value totals = PerSegment(context, "UnsortedSegmentSum", Cast(weights, wide));
  return PerRow(context, Cast(Call("DivNoNan", {Cast(context.grad(), wide), totals}), dtype));
}

void SegmentMeanGrad(GradContext& context) {
  const Value ones =
      Call("Fill", {context.ShapeOfInput(0, DType::kInt64), Scalar(DType::kBool, 1)});
  context.set(0, Share(context, ones));
}

void SegmentExtremeGrad(GradContext& context) {
  const Value& data = context.input(0);
  const Value chosen = Call("Equal", {data, PerRow(context, context.output())});
  context.set(0, Call("SelectV2", {chosen, Share(context, chosen), Scalar(data.dtype(), 0)}));
}

// A zero cannot be divided out of the product. It takes the product of the other elements if it is
// the segment's only one.
void SegmentProdGrad(GradContext& context) {
  const Value& data = context.input(0);
  const Value zero = Scalar(data.dtype(), 0), one = Scalar(data.dtype(), 1);
  const Value is_zero = Call("Equal", {data, zero});
  const Value nonzero = Call("SelectV2", {is_zero, one, data});
  const Value zeros = PerSegment(context, "UnsortedSegmentSum", Cast(is_zero, DType::kInt64));
  const Value at_zero =
      Call("SelectV2", {Call("Equal", {zeros, Int(1, zeros.dtype())}),
                        PerSegment(context, "UnsortedSegmentProd", nonzero), zero});
  const Value others = Call(
      "SelectV2", {is_zero, PerRow(context, at_zero), PerRow(context, context.output()) / nonzero});
  context.set(0, PerRow(context, context.grad()) * Conj(others));
}

}  // namespace

RF_OP_FAMILY(Segments) {
  constexpr Saved kIds = SaveInput(1), kAll = kSaveInputs | kSaveOutputs;
  Unsorted("UnsortedSegmentSum", Reducer::kSum, kNumeric).Grad(SegmentSumGrad, kIds);
  Unsorted("UnsortedSegmentProd", Reducer::kProd, kNumeric).Grad(SegmentProdGrad, kAll);
  Unsorted("UnsortedSegmentMax", Reducer::kMax, kReal).Grad(SegmentExtremeGrad, kAll);
  Unsorted("UnsortedSegmentMin", Reducer::kMin, kReal).Grad(SegmentExtremeGrad, kAll);
  Sorted("SegmentSum", Reducer::kSum, kNumeric).Grad(SegmentSumGrad, kIds);
  Sorted("SegmentMean", Reducer::kMean, kNumeric).Grad(SegmentMeanGrad, kIds);
  Sorted("SegmentProd", Reducer::kProd, kNumeric).Grad(SegmentProdGrad, kAll);
  Sorted("SegmentMax", Reducer::kMax, kReal).Grad(SegmentExtremeGrad, kAll);
  Sorted("SegmentMin", Reducer::kMin, kReal).Grad(SegmentExtremeGrad, kAll);
}

}  // namespace rillflow
