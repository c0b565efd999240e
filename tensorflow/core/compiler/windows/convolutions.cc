// Turns each convolution, with the padding before it and its tail, into one layer.
#include <algorithm>

#include "tensorflow/core/compiler/windows/layer.h"
#include "tensorflow/core/compiler/windows/patterns.h"
#include "tensorflow/core/kernels/cpu/convolution/winograd.h"
#include "tensorflow/core/runtime/expressions.h"

namespace rillflow {
namespace {

// A second copy of a large filter is not worth its memory if each weight meets so many pixels that
// packing it takes a small share of the time.
bool IsWorthKeeping(const Layer& layer) {
  constexpr int64_t kManyPixels = 1024;
  return layer.filter.num_elements() < kLargeFilter ||
         layer.windows.batch * layer.windows.output_pixels() < kManyPixels;
}

int ChooseTile(const Layer& layer, cpu::FilterWork work) {
  if (layer.is_depthwise) return 0;
  return cpu::ChooseWinogradTile(ConvolutionShapeOf(layer.windows, layer.filter.dims()), work);
}

LayerOperands PrepareWeights(Rewriter& rewriter, const Layer& layer, const Tail& tail,
                             Output filter, bool keeps_filter) {
  LayerOperands operands = {.filter = rewriter.Now(filter)};
  const bool has_bias = std::ranges::any_of(tail.steps, [](const Tail::Step& step) {
    return step.kind != Tail::Step::kMultiply && step.kind != Tail::Step::kDivide;
  });
  if (tail.steps.size() == 1 && tail.steps[0].kind == Tail::Step::kAdd) {
    operands.bias = tail.Fold({rewriter.Now(tail.operands[0])}).bias;
  } else if (!tail.steps.empty()) {
    const Values folded = rewriter.Prepare(tail.operands, [&](ValueSpan values) -> Values {
      const auto [scale, bias] = tail.Fold(values);
      return {scale ? scale : bias, bias ? bias : scale};
    });
    if (tail.scales) operands.scale = folded[0];
    if (has_bias) operands.bias = folded[1];
  }
  if (!keeps_filter) return operands;

  std::vector<Output> sources = {filter};
  if (tail.scales) sources.insert(sources.end(), tail.operands.begin(), tail.operands.end());
  const Value prepared = rewriter.Prepare(sources, [&](ValueSpan values) -> Values {
    Value weights = values[0];
    if (tail.scales) {
      if (layer.is_depthwise) weights = Reshape(weights, Dims{-1, tail.channels});
      weights = weights * tail.Fold(values.subspan(1)).scale;
    }
    return {layer.is_depthwise ? weights : PackFilter(layer, weights)};
  })[0];
  // Winograd's algorithm needs the plain filter for when it gives up.
  if (!layer.tile) operands.filter = operands.scale = {};
  (layer.is_depthwise ? operands.filter : operands.packed) = prepared;
  return operands;
}

void RewriteLayer(Rewriter& rewriter, const Node& node, std::unordered_set<const Node*>& taken) {
  const Tail tail(rewriter, node, taken);
  const Output filter = node.inputs[1];
  Layer layer = {.windows = WindowsOf(node, ShapeOf(node.inputs[0]), ShapeOf(filter).dims()),
                 .filter = ShapeOf(filter),
                 .output = tail.last->outputs[0].shape,
                 .is_depthwise = IsOp(&node, "DepthwiseConv2dNative"),
                 .epilogue = tail.epilogue};
  const Output input = AbsorbPadding(node.inputs[0], layer.windows);
  const auto is_steady = [&](Output value) { return rewriter.IsSteady(value, *tail.last); };
  const bool keeps_filter =
      layer.is_depthwise ? tail.scales
                         : IsWorthKeeping(layer) && is_steady(filter) &&
                               (!tail.scales || std::ranges::all_of(tail.operands, is_steady));
  layer.tile =
      ChooseTile(layer, keeps_filter ? cpu::FilterWork::kNone : cpu::FilterWork::kTransform);

  rewriter.Replace(*tail.last, [=, &rewriter] {
    LayerOperands operands = PrepareWeights(rewriter, layer, tail, filter, keeps_filter);
    operands.input = rewriter.Now(input);
    if (tail.residual) operands.residual = rewriter.Now(*tail.residual);
    // Nothing reads a batch normalization's other outputs.
    return Values(tail.last->outputs.size(), ApplyLayer(layer, operands));
  });
}

void RewriteGradient(Rewriter& rewriter, const Node& node, bool is_of_filter) {
  const Shape& result = node.outputs[0].shape;
  Output operand = node.inputs[is_of_filter ? 0 : 1];
  Layer layer = {.filter = is_of_filter ? result : ShapeOf(operand)};
  layer.windows = WindowsOf(node, is_of_filter ? ShapeOf(operand) : result, layer.filter.dims());
  if (is_of_filter) operand = AbsorbPadding(operand, layer.windows);
  layer.tile = ChooseTile(layer, cpu::FilterWork::kTransform);
  if (!layer.tile) return;
  rewriter.Replace(node, [=, &rewriter, &node]() -> Values {
    const auto apply = is_of_filter ? WinogradFilterGradient : WinogradInputGradient;
    return {apply(layer, rewriter.Now(operand), rewriter.Now(node.inputs[2]))};
  });
}

// Whether the sizes that a gradient is given are known, and so have been checked.
bool HasKnownSizes(const Node& node, int input) {
  return node.inputs[input].info().constant() && IsPlainWindowOp(node);
}

Ref<Function> RewriteConvolutions(Ref<Function> function) {
  Rewriter rewriter(function);
  std::unordered_set<const Node*> taken;
  // Of two convolutions whose results are added, the later one gets the addition.
  for (int i = function->nodes().size() - 1; i >= 0; --i) {
    const Node* node = function->nodes()[i];
    if (IsOp(node, "Conv2D") || IsOp(node, "Conv3D") || IsOp(node, "DepthwiseConv2dNative")) {
      if (IsPlainWindowOp(*node)) RewriteLayer(rewriter, *node, taken);
    } else if (IsOp(node, "Conv2DBackpropInput") && HasKnownSizes(*node, 0)) {
      RewriteGradient(rewriter, *node, /*is_of_filter=*/false);
    } else if (IsOp(node, "Conv2DBackpropFilter") && HasKnownSizes(*node, 1)) {
      RewriteGradient(rewriter, *node, /*is_of_filter=*/true);
    }
  }
  return rewriter.Finish();
}

const bool kRegistered =
    RegisterRewrite(RewriteStage::kWindows, "2 convolutions", RewriteConvolutions);

}  // namespace
}  // namespace rillflow
