// Ops that reduce a tensor over some of its axes.

#include "tensorflow/core/kernels/cpu/reduction/reduce.h"
#include "tensorflow/core/ops/reduction/batching.h"
#include "tensorflow/core/ops/reduction/reduction_gradients.h"

namespace rillflow {
namespace {

AxisSet ReducedAxes(const Tensor& given, const Shape& shape) {
  AxisSet axes;
  for (int64_t i = 0; i < given.size(); ++i) {
    const int axis = CanonicalAxis(given.IntAt(i), shape.rank());
    RF_REQUIRE(!axes[axis], "an axis may be reduced only once, but axis ", axis,
               " is repeated (input ", shape, ")");
    axes[axis] = true;
  }
  return axes;
}

void ReductionShape(ShapeContext& context) {
  const Shape& input = context.shape(0);
  if (!input.has_rank()) return;
  const bool keep_dims = context.attr("keep_dims").as_bool();
  const Tensor* given = context.constant(1);
  if (!given) {
    const int64_t count = context.shape(1).num_elements();
    if (keep_dims) {
      context.set_output_shape(0, Shape::UnknownDims(input.rank()));
    } else if (count >= 0 && count <= input.rank()) {
      context.set_output_shape(0, Shape::UnknownDims(input.rank() - count));
    }
    return;
  }
  const AxisSet axes = ReducedAxes(*given, input);
  Shape& output = context.output_shape(0) = Shape();
  for (int i = 0; i < input.rank(); ++i) {
    if (!axes[i] || keep_dims) output.dims().push_back(axes[i] ? 1 : input[i]);
  }
}

OpDef& Reduction(std::string_view name, Reducer reducer, std::string_view type = "T") {
  return Op(StrCat(name, "(input: ", type,
                   ", reduction_indices: Tidx; keep_dims: bool = false) -> output: ", type))
      .Types("Tidx", kIndices)
      .Shape(ReductionShape)
      .Cpu([reducer](KernelContext& context) {
        const Tensor& input = context.input(0);
        if (reducer != Reducer::kEuclideanNorm &&
            input.size() == context.output_shape(0).num_elements()) {
          context.set_output(0, input.Reshaped(context.output_shape(0)));
          return;
        }
        Reduce(reducer, input.dtype(), input.data(), input.shape().dims(),
               ReducedAxes(context.input(1), input.shape()), context.output().mutable_data());
      })
      .Batch(BatchAlongAxes());
}

void L2LossCpu(KernelContext& context) {
  const Tensor& input = context.input(0);
  const Tensor sum(input.dtype(), {});
  Reduce(Reducer::kSumOfSquares, input.dtype(), input.data(), {.length = input.size()},
         sum.mutable_data());
  context.set_output(0, Tensor::Scalar(input.dtype(), sum.DoubleAt(0) / 2));
}

}  // namespace

RF_OP_FAMILY(Reductions) {
  constexpr Saved kAxes = SaveInput(1), kAll = kSaveInputs | kSaveOutputs;
  Reduction("Sum", Reducer::kSum).Types("T", kNumeric).Grad(SumGrad, kAxes);
  Reduction("Mean", Reducer::kMean).Types("T", kNumeric).Grad(MeanGrad, kAxes);
  Reduction("Prod", Reducer::kProd).Types("T", kNumeric).Grad(ProdGrad, kSaveInputs);
  Reduction("Max", Reducer::kMax).Types("T", kReal | kQuantized).Grad(ExtremeGrad, kAll);
  Reduction("Min", Reducer::kMin).Types("T", kReal | kQuantized).Grad(ExtremeGrad, kAll);
  Reduction("Any", Reducer::kMax, "bool").NoGrad();
  Reduction("All", Reducer::kMin, "bool").NoGrad();
  Reduction("EuclideanNorm", Reducer::kEuclideanNorm)
      .Types("T", kNumeric)
      .Grad(EuclideanNormGrad, kAll);

  Op("L2Loss(t: T) -> output: T")
      .Types("T", kFloating)
      .Shape(ScalarOutputs)
      .Cpu(L2LossCpu)
      .Grad([](GradContext& context) { context.set(0, context.input(0) * context.grad()); },
            kSaveInputs)
      .Batch(BatchL2Loss);
}

}  // namespace rillflow
