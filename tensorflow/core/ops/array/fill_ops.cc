// Ops that make a tensor from a few numbers.
#include "tensorflow/core/kernels/cpu/movement/patterns.h"
#include "tensorflow/core/kernels/cpu/movement/rearrange.h"
#include "tensorflow/core/ops/array/batching.h"
#include "tensorflow/core/ops/array/family.h"
#include "tensorflow/core/ops/checks/checks.h"
#include "tensorflow/core/ops/list/summable.h"

namespace rillflow {
namespace {

void RequireOneElement(const ShapeContext& context, int input) {
  const Shape& shape = context.shape(input);
  RF_REQUIRE(shape.rank() <= 1 && Compatible(shape.num_elements(), 1),
             context.op().inputs[input].name, " must be a scalar, but has shape ", shape);
}

void FillShape(ShapeContext& context) {
  RequireOneElement(context, 1);
  context.set_output_shape(0, context.shape(0).is_scalar()
                                  ? Shape{PartialInts(context, 0).Size(0, "dims")}
                                  : context.ShapeInput(0, "dims"));
}

void FillGrad(GradContext& context) {
  const Value total = Sum(Reshape(context.grad(), {-1}), {0});
  context.set(1, Reshape(total, context.ShapeOfInput(1)));
}

void RangeShape(ShapeContext& context) {
  for (int i = 0; i < 3; ++i) RequireOneElement(context, i);
  const Tensor *start = context.constant(0), *limit = context.constant(1);
  const Tensor* delta = context.constant(2);
  context.set_output_shape(
      0, {start && limit && delta ? RangeSize(*start, *limit, *delta) : kUnknownDim});
}

void LinSpaceShape(ShapeContext& context) {
  for (int i = 0; i < 3; ++i) RequireOneElement(context, i);
  const std::optional<int64_t> count = context.IntInput(2, "num");
  RF_REQUIRE(count.value_or(1) > 0, "num must be positive, but is ", *count);
  context.set_output_shape(0, {count.value_or(kUnknownDim)});
}

int DepthAxis(const ShapeContext& context) {
  const int64_t axis = context.attr("axis").as_int(), rank = context.shape(0).rank();
  RF_REQUIRE(axis >= -1 && axis <= rank, "axis must be in [-1, ", rank, "] for indices of shape ",
             context.shape(0), ", but is ", axis);
  return axis == -1 ? rank : axis;
}

void OneHotShape(ShapeContext& context) {
  const int64_t depth = CountInput(context, 1);
  RequireScalars(context, 2);
  Shape shape = context.shape(0);
  if (shape.has_rank()) shape.dims().insert(DepthAxis(context), depth);
  context.set_output_shape(0, std::move(shape));
}

void ZerosLikeShape(ShapeContext& context) {
  SameShapeAsInput(context);
  if (context.is_tracing()) context.set_output_contents(0, context.contents(0));
}

void ZerosLikeCpu(KernelContext& context) {
  if (context.dtype(0) != DType::kVariant) return FillZeros(context.output());
  context.set_output(0, ZerosLikeTensor(context.input(0)));
}

}  // namespace

RF_OP_FAMILY(FillOps) {
  // It gives zeros even without `init`, so that no result depends on old memory.
  Op("Empty(shape: int32; dtype: type, init: bool = false) -> output: dtype")
      .Types("dtype", kPlainData | DType::kString)
      .Shape([](ShapeContext& context) { context.set_output_shape(0, context.ShapeInput(0)); })
      .Cpu([](KernelContext& context) { FillZeros(context.output()); })
      .NoGrad();
  Op("Fill(dims: index_type, value: T) -> output: T")
      .Types("index_type", kIndices)
      .Shape(FillShape)
      .Cpu([](KernelContext& context) { Fill(context.input(1), context.output()); })
      .Grad(FillGrad)
      .Batch(BatchFill);

  Op("ZerosLike(x: T) -> y: T")
      .Types("T", kPlainData | DType::kString | DType::kVariant)
      .Shape(ZerosLikeShape)
      .Cpu(ZerosLikeCpu)
      .NoGrad()
      .Batch(BatchFilledLike);

  Op("OnesLike(x: T) -> y: T")
      .Types("T", kNumeric | DType::kBool)
      .Shape(SameShapeAsInput)
      .Cpu([](KernelContext& context) {
        Fill(Tensor::Scalar(context.dtype(0), 1), context.output());
      })
      .NoGrad()
      .Batch(BatchFilledLike);

  Op("Range(start: Tidx, limit: Tidx, delta: Tidx) -> output: Tidx")
      .Types("Tidx", kFloating | kSignedIntegers | DType::kUInt16 | DType::kUInt32 | DType::kUInt64)
      .Shape(RangeShape)
      .Cpu([](KernelContext& context) {
        FillRange(context.input(0), context.input(2), context.output());
      })
      .NoGrad();

  Op("LinSpace(start: T, stop: T, num: Tidx) -> output: T")
      .Types("T", kFloating)
      .Types("Tidx", kIndices)
      .Shape(LinSpaceShape)
      .Cpu([](KernelContext& context) {
        FillEvenlySpaced(context.input(0), context.input(1), context.output());
      })
      .NoGrad();

  Op("OneHot(indices: TI, depth: int32, on_value: T, off_value: T; axis: int = -1) -> output: T")
      .Types("TI", kIndices | DType::kUInt8 | DType::kInt8)
      .Shape(OneHotShape)
      .Cpu([](KernelContext& context) {
        OneHot(context.input(0), DepthAxis(context), context.input(2), context.input(3),
               context.output());
      })
      .NoGrad()
      .Batch(BatchOneHot);
}

}  // namespace rillflow
