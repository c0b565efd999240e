// Turns each convolution, with the padding before it and its tail, into one layer.

#include <algorithm>
#include <optional>

#include "tensorflow/core/compiler/windows/layer.h"
#include "tensorflow/core/compiler/windows/patterns.h"
#include "tensorflow/core/kernels/cpu/convolution/winograd.h"
#include "tensorflow/core/runtime/expressions.h"

namespace rillflow {
namespace {

// A second copy of a large filter is not worth its memory if each weight meets so many pixels that
// packing it takes a small share of the time.
bool IsWorthPacking(const Layer& layer) {
  constexpr int64_t kManyPixels = 128;
  if (layer.is_depthwise || layer.tile) return false;
  return layer.filter.num_elements() < kLargeFilter ||
         layer.windows.batch * layer.windows.output_pixels() < kManyPixels;
}

int ChooseTile(const Layer& layer) {
  if (layer.is_depthwise) return 0;
  return cpu::ChooseWinogradTile(ConvolutionShapeOf(layer.windows, layer.filter.dims()));
}

// Gives `operands` the tail's scale and bias, and the packed filter if `filter` is set. One
// preparation serves all three where it can.
void PrepareWeights(Rewriter& rewriter, const Layer& layer, const Tail& tail,
                    std::optional<Output> filter, LayerOperands& operands) {
  std::vector<Output> sources = tail.operands;
  if (filter) sources.push_back(*filter);
  std::vector<Value*> places;
  const Values prepared = rewriter.Prepare(sources, [&](ValueSpan values) {
    Values results;
    const auto add = [&](Value* place, const Value& value) {
      if (value) places.push_back(place), results.push_back(value);
    };
    const auto [scale, bias] = tail.Fold(values);
    add(&operands.scale, scale);
    add(&operands.bias, bias);
    if (filter) add(&operands.filter, PackFilter(layer, values.back()));
    return results;
  });
  for (int i = 0; i < places.size(); ++i) *places[i] = prepared[i];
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
  layer.tile = ChooseTile(layer);
  const auto is_steady = [&](Output value) { return rewriter.IsSteady(value, *tail.last); };
  std::optional<Output> packed;
  if (IsWorthPacking(layer) && is_steady(filter) && std::ranges::all_of(tail.operands, is_steady)) {
    packed = filter;
  }
  const bool is_only_reader = rewriter.OnlyUser(input) && rewriter.OnlyUser(node.inputs[0]);
  rewriter.Replace(*tail.last, [=, &rewriter] {
    LayerOperands operands = {rewriter.Now(input), rewriter.Now(filter)};
    if (packed || !tail.steps.empty()) PrepareWeights(rewriter, layer, tail, packed, operands);
    if (tail.residual) operands.residual = rewriter.Now(*tail.residual);
    // Nothing reads a batch normalization's other outputs.
    return Values(tail.last->outputs.size(), ApplyLayer(layer, operands, is_only_reader));
  });
}

// Without strides, this is a convolution with the filter reversed and its channels exchanged.
void RewriteInputGradient(Rewriter& rewriter, const Node& node) {
  const Shape &input = node.outputs[0].shape, &filter = ShapeOf(node.inputs[1]);
  if (filter[2] != input[3]) return;
  Layer layer = {.windows = WindowsOf(node, input, filter.dims()),
                 .filter = {filter[0], filter[1], filter[3], filter[2]},
                 .output = input};
  layer.windows.channels = filter[3];
  for (cpu::WindowAxis& axis : layer.windows.axes) {
    std::swap(axis.input, axis.output);
    axis.pad_before = axis.size - 1 - axis.pad_before;
    axis.pad_after = axis.size - 1 - axis.pad_after;
  }
  layer.tile = ChooseTile(layer);
  if (!layer.tile) return;
  rewriter.Replace(node, [layer, &rewriter, &node]() -> Values {
    const Value reversed = Call("ReverseV2", {rewriter.Now(node.inputs[1]), Ints({0, 1})});
    return {ApplyLayer(
        layer, {rewriter.Now(node.inputs[2]), Call("Transpose", {reversed, Ints({0, 1, 3, 2})})})};
  });
}

void RewriteFilterGradient(Rewriter& rewriter, const Node& node) {
  const Shape& filter = node.outputs[0].shape;
  Layer layer = {.windows = WindowsOf(node, ShapeOf(node.inputs[0]), filter.dims()),
                 .filter = filter};
  const Output input = AbsorbPadding(node.inputs[0], layer.windows);
  layer.tile = ChooseTile(layer);
  if (!layer.tile) return;
  rewriter.Replace(node, [layer, input, &rewriter, &node]() -> Values {
    return {WinogradFilterGradient(layer, rewriter.Now(input), rewriter.Now(node.inputs[2]))};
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
      RewriteInputGradient(rewriter, *node);
    } else if (IsOp(node, "Conv2DBackpropFilter") && HasKnownSizes(*node, 1)) {
      RewriteFilterGradient(rewriter, *node);
    }
  }
  return rewriter.Finish();
}

const bool kRegistered =
    RegisterRewrite(RewriteStage::kWindows, "2 convolutions", RewriteConvolutions);

}  // namespace
}  // namespace rillflow
