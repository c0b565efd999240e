// Softmax over the last axis, and the cross-entropies that are fused with it.
#include "tensorflow/core/kernels/cpu/nn/softmax.h"

#include "tensorflow/core/framework/element_types.h"
#include "tensorflow/core/kernels/cpu/movement/rearrange.h"
#include "tensorflow/core/ops/linalg/batches.h"
#include "tensorflow/core/ops/nn/batching.h"
#include "tensorflow/core/ops/window/staging.h"
#include "tensorflow/core/runtime/gradients.h"

namespace rillflow {
namespace {

Value RowSums(const Value& x) { return Sum(x, {-1}, /*keep_dims=*/true); }

// The gradient with respect to the logits, given that with respect to the probabilities.
Value ThroughSoftmax(const Value& probabilities, const Value& gradient) {
  return (gradient - RowSums(gradient * probabilities)) * probabilities;
}

void SoftmaxShape(ShapeContext& context) {
  RequireMinRank(context.shape(0), 1, "the logits");
  context.set_output_shape(0, context.shape(0));
}

template <bool kLogarithm>
void SoftmaxCpu(KernelContext& context) {
  if (context.input(0).size() == 0) return;
  const Tensor logits = StageInput(context.input(0));
  const StagedOutput output(context, 0);
  const int64_t classes = logits.dim(-1);
  VisitDType<kFullFloats>(logits.dtype(), [&]<typename T>() {
    constexpr auto kKernel = kLogarithm ? cpu::LogSoftmax<T> : cpu::Softmax<T>;
    kKernel(logits.size() / classes, classes, logits.data<T>(), output.data<T>());
  });
  output.Finish();
}

void SoftmaxGrad(GradContext& context) {
  context.set(0, ThroughSoftmax(context.output(), context.grad()));
}

void LogSoftmaxGrad(GradContext& context) {
  const Value gradient = context.grad();
  context.set(0, gradient - RowSums(gradient) * Call("Exp", {context.output()}));
}

void SetLossShapes(ShapeContext& context, const Shape& matrix) {
  context.set_output_shape(0, {matrix[0]});
  context.set_output_shape(1, matrix);
}

void CrossEntropyShape(ShapeContext& context) {
  SetLossShapes(context, WithRank(BroadcastShapes(context.shape(0), context.shape(1)), 2,
                                  "the logits, broadcast with the labels,"));
}

void CrossEntropyCpu(KernelContext& context) {
  const Shape& shape = context.output_shape(1);
  const auto matrix = [&](int i) {
    const Tensor staged = StageInput(context.input(i));
    if (staged.shape() == shape) return staged;
    const Tensor stretched(staged.dtype(), shape);
    Broadcast(staged, stretched);
    return stretched;
  };
  const Tensor logits = matrix(0), labels = matrix(1);
  const StagedOutput losses(context, 0), derivative(context, 1);
  VisitDType<kFullFloats>(logits.dtype(), [&]<typename T>() {
    cpu::SoftmaxCrossEntropy(shape[0], shape[1], logits.data<T>(), labels.data<T>(),
                             losses.data<T>(), derivative.data<T>());
  });
  losses.Finish();
  derivative.Finish();
}

Value LossGradientColumn(const GradContext& context) {
  return Call("ExpandDims", {context.grad(0), Int(-1)});
}

void CrossEntropyGrad(GradContext& context) {
  const auto is_whole = [&](int i) {
    return context.input_shape(i).is_fully_defined() &&
           context.input_shape(i) == context.output_shape(1);
  };
  const auto matrix = [&](int i) {
    if (is_whole(i)) return context.input(i);
    return Call("BroadcastTo", {context.input(i), context.ShapeOfOutput(1)});
  };
  const auto set = [&](int i, const Value& gradient) {
    context.set(i, is_whole(i) ? gradient : SumToShape(gradient, context.ShapeOfInput(i)));
  };
  // Only a derivative of the second order or above reaches output 1.
  const Value second = context.raw_grad(1) ? context.grad(1) : Value();
  const Value probabilities = second ? Call("Softmax", {matrix(0)}) : Value();
  const Value column = LossGradientColumn(context);
  if (context.needs(0)) {
    const Value first = column * context.output(1);
    set(0, second ? first + RowSums(matrix(1)) * ThroughSoftmax(probabilities, second) : first);
  }
  if (context.needs(1)) {
    const Value first = -column * Call("LogSoftmax", {matrix(0)});
    set(1, second ? first + (RowSums(second * probabilities) - second) : first);
  }
}

void SparseCrossEntropyShape(ShapeContext& context) {
  Shape logits = WithRank(context.shape(0), 2, "the logits");
  const int64_t labels = WithRank(context.shape(1), 1, "the labels")[0];
  logits[0] = MergeDims(logits[0], labels, "the batch sizes of the logits and the labels");
  RF_REQUIRE(logits[1] != 0, "there must be at least one class, but the logits have shape ",
             logits);
  SetLossShapes(context, logits);
}

void SparseCrossEntropyCpu(KernelContext& context) {
  const Tensor logits = StageInput(context.input(0)), labels = StageInput(context.input(1));
  const int64_t rows = logits.dim(0), classes = logits.dim(1);
  for (int64_t row = 0; row < rows; ++row) {
    const int64_t label = labels.data<int64_t>()[row];
    RF_REQUIRE(label >= 0 && label < classes, "received a label value of ", label, " at position ",
               row, ", which is outside the valid range of [0, ", classes, ")");
  }
  const StagedOutput losses(context, 0), derivative(context, 1);
  VisitDType<kFullFloats>(logits.dtype(), [&]<typename T>() {
    cpu::SparseSoftmaxCrossEntropy(rows, classes, logits.data<T>(), labels.data<int64_t>(),
                                   losses.data<T>(), derivative.data<T>());
  });
  losses.Finish();
  derivative.Finish();
}

void SparseCrossEntropyGrad(GradContext& context) {
  Value gradient = LossGradientColumn(context) * context.output(1);
  if (context.raw_grad(1)) {
    gradient = gradient + ThroughSoftmax(Call("Softmax", {context.input(0)}), context.grad(1));
  }
  context.set(0, gradient);
}

RF_OP_FAMILY(Softmax) {
  Op("Softmax(logits: T) -> softmax: T")
      .Types("T", kFloating)
      .Shape(SoftmaxShape)
      .Cpu(SoftmaxCpu</*kLogarithm=*/false>)
      .Grad(SoftmaxGrad, SaveOutput(0))
      .Batch(BatchLeadingAxes());
  Op("LogSoftmax(logits: T) -> logsoftmax: T")
      .Types("T", kFloating)
      .Shape(SoftmaxShape)
      .Cpu(SoftmaxCpu</*kLogarithm=*/true>)
      .Grad(LogSoftmaxGrad, SaveOutput(0))
      .Batch(BatchLeadingAxes());
  Op("SoftmaxCrossEntropyWithLogits(features: T, labels: T) -> loss: T, backprop: T")
      .Types("T", kFloating)
      .Shape(CrossEntropyShape)
      .Cpu(CrossEntropyCpu)
      .Grad(CrossEntropyGrad, kSaveInputs | SaveOutput(1))
      .Batch(BatchCrossEntropy);
  Op("SparseSoftmaxCrossEntropyWithLogits(features: T, labels: Tlabels) -> loss: T, backprop: T")
      .Types("T", kFloating)
      .Types("Tlabels", kIndices)
      .Shape(SparseCrossEntropyShape)
      .Cpu(SparseCrossEntropyCpu)
      .Grad(SparseCrossEntropyGrad, SaveInput(0) | SaveOutput(1))
      .Batch(BatchByMerging(0, 2));
}

}  // namespace
}  // namespace rillflow
