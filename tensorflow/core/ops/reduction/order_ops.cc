// Ops that find the largest or smallest elements.

#include "tensorflow/core/batching/rules.h"
#include "tensorflow/core/kernels/cpu/reduction/order.h"
#include "tensorflow/core/ops/reduction/reduction_gradients.h"

namespace rillflow {
namespace {

constexpr DTypeSet kPositions = kIndices | DType::kInt16;

void RequirePositionsFit(DType dtype, int64_t length) {
  const int bits = 8 * DTypeSize(dtype) - kSignedIntegers.contains(dtype);
  RF_REQUIRE(length <= 0 || (length - 1) >> bits == 0, dtype,
             " cannot hold the positions along an axis of size ", length);
}

void ArgExtremeShape(ShapeContext& context) {
  WithRank(context.shape(1), 0, "axis");
  Shape shape = context.shape(0);
  RequireMinRank(shape, 1, "the input");
  if (!shape.has_rank()) return;
  if (const auto given = context.IntInput(1, "axis")) {
    const int axis = CanonicalAxis(*given, shape.rank());
    RF_REQUIRE(shape[axis] != 0, "axis ", axis, " must not be empty (input ", shape, ")");
    RequirePositionsFit(context.output_dtype(0), shape[axis]);
    shape.dims().erase(axis);
  } else {
    shape = Shape::UnknownDims(shape.rank() - 1);
  }
  context.set_output_shape(0, std::move(shape));
}

void ArgExtreme(std::string_view name, Reducer reducer) {
  Op(StrCat(name, "(input: T, dimension: Tidx; output_type: type = int64) -> output: output_type"))
      .Types("T", kReal | kQuantized | DType::kBool)
      .Types("Tidx", kPositions)
      .Types("output_type", kPositions | DType::kUInt16)
      .Shape(ArgExtremeShape)
      .Cpu([reducer](KernelContext& context) {
        const Tensor& input = context.input(0);
        const int axis = CanonicalAxis(context.input(1).IntAt(0), input.rank());
        FindExtremes(reducer, input, ViewAlong(input.shape().dims(), axis), context.output());
      })
      .NoGrad()
      .Batch(BatchAlongAxes());
}

void TopKShape(ShapeContext& context) {
  WithRank(context.shape(1), 0, "k");
  Shape shape = context.shape(0);
  RequireMinRank(shape, 1, "the input");
  const auto k = context.IntInput(1, "k");
  RF_REQUIRE(!k || (*k >= 0 && (shape.dim(-1) < 0 || *k <= shape.dim(-1))),
             "k must be between 0 and the size of the last axis, but is ", *k, " (input ", shape,
             ")");
  RequirePositionsFit(context.output_dtype(1), shape.dim(-1));
  if (shape.has_rank()) shape.dims().back() = k.value_or(kUnknownDim);
  context.set_output_shape(0, shape);
  context.set_output_shape(1, shape);
}

// Puts each gradient at its element's place in the flattened input.
void TopKGrad(GradContext& context) {
  constexpr DType kSize = DType::kInt64;
  const Value shape = context.ShapeOfInput(0, kSize), size = ElementsOf(shape);
  const Value length = Call("GatherV2", {shape, SizeOf(shape, 0) - 1, Int(0)});
  const Value rows = CountRatio(size, length);
  const Value matrix = Call("Pack", {rows, SizeOf(context.output(1), -1, kSize)});
  const Value starts = Call("Range", {Int(0, kSize), rows, Int(1, kSize)}) * length;
  const Value places =
      Reshape(Cast(context.output(1), kSize), matrix) + Call("ExpandDims", {starts, Int(1)});
  const Value flat = Call("UnsortedSegmentSum", {Reshape(context.grad(), matrix), places, size});
  context.set(0, Reshape(flat, shape));
}

void InTopKShape(ShapeContext& context) {
  const Shape predictions = WithRank(context.shape(0), 2, "predictions");
  const Shape targets = WithRank(context.shape(1), 1, "targets");
  WithRank(context.shape(2), 0, "k");
  context.set_output_shape(
      0, {MergeDims(predictions[0], targets[0], "the batch sizes of predictions and targets")});
}

}  // namespace

RF_OP_FAMILY(Order) {
  ArgExtreme("ArgMax", Reducer::kMax);
  ArgExtreme("ArgMin", Reducer::kMin);

  // `sorted = false` allows any order, so the result is sorted all the same.
  Op("TopKV2(input: T, k: Tk; sorted: bool = true, index_type: type = int32)"
     " -> values: T, indices: index_type")
      .Types("T", kReal)
      .Types("Tk", kPositions)
      .Types("index_type", kPositions)
      .Shape(TopKShape)
      .Cpu([](KernelContext& context) {
        TopK(context.input(0), context.output(0), context.output(1));
      })
      .Grad(TopKGrad, SaveOutput(1))
      .Batch(BatchLeadingAxes());

  Op("InTopKV2(predictions: float32, targets: T, k: T) -> precision: bool")
      .Types("T", kIndices)
      .Shape(InTopKShape)
      .Cpu([](KernelContext& context) {
        InTopK(context.input(0), context.input(1), context.input(2).IntAt(0),
               context.output().mutable_data<bool>());
      })
      .NoGrad();
}

}  // namespace rillflow
