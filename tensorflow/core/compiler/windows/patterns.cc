#include "tensorflow/core/compiler/windows/patterns.h"

#include <algorithm>
#include <cmath>

#include "tensorflow/core/compiler/nodes.h"
#include "tensorflow/core/ops/window/window.h"
#include "tensorflow/core/runtime/expressions.h"

namespace rillflow {
namespace {

// Keeps what is prepared for one layer small.
constexpr int kMostOperands = 12;

bool HasElements(const ValueInfo& info) { return info.shape.num_elements() > 0; }

bool IsChannelsFirst(const Node& node) { return IsChannelsFirst(OpContext(*node.op, node.attrs)); }

// Whether it has one number for all channels, or one for each.
bool IsPerChannel(Output value) {
  const Shape& shape = ShapeOf(value);
  return shape.is_scalar() || (shape.is_fully_defined() && shape.num_elements() == shape.dim(-1));
}

std::optional<Tail::Step::Kind> AffineKind(const Node& node, bool is_first_operand) {
  if (IsAddition(node)) return Tail::Step::kAdd;
  if (IsOp(&node, "Mul")) return Tail::Step::kMultiply;
  if (!is_first_operand || IsChannelsFirst(node)) return {};
  if (IsOp(&node, "BiasAdd")) return Tail::Step::kAdd;
  if (IsOp(&node, "Sub")) return Tail::Step::kSubtract;
  if (IsOp(&node, "RealDiv")) return Tail::Step::kDivide;
  if (node.op->name.starts_with("FusedBatchNorm") &&
      !node.op->name.starts_with("FusedBatchNormG") && !AttrOf(node, "is_training").as_bool()) {
    return Tail::Step::kNormalize;
  }
  return {};
}

// NaN unless it is a known scalar.
double ScalarValue(Output value) {
  const Tensor* constant = value.info().constant();
  return constant && constant->rank() == 0 ? constant->DoubleAt(0) : NAN;
}

// The limits that the node puts on its first input. One is NaN if it does anything else.
std::pair<double, double> Limits(const Node& node) {
  if (IsOp(&node, "Relu")) return {0, INFINITY};
  if (IsOp(&node, "Relu6")) return {0, 6};
  if (IsOp(&node, "Maximum")) return {ScalarValue(node.inputs[1]), INFINITY};
  if (IsOp(&node, "Minimum")) return {-INFINITY, ScalarValue(node.inputs[1])};
  if (IsOp(&node, "ClipByValue")) return {ScalarValue(node.inputs[1]), ScalarValue(node.inputs[2])};
  return {NAN, NAN};
}

}  // namespace

bool IsPlainWindowOp(const Node& node) {
  return node.outputs[0].dtype == DType::kFloat32 && HasElements(node.outputs[0]) &&
         !IsChannelsFirst(node) &&
         std::ranges::all_of(node.inputs, [](Output input) { return HasElements(input.info()); });
}

cpu::Windows WindowsOf(const Node& node, const Shape& input, IntSpan sizes) {
  return Window(OpContext(*node.op, node.attrs), input.rank() - 2).Resolve(input, sizes);
}

Output AbsorbPadding(Output input, cpu::Windows& windows) {
  const Node& pad = *input.node;
  if (!IsOp(&pad, "Pad") && !(IsOp(&pad, "PadV2") && ScalarValue(pad.inputs[2]) == 0)) return input;
  const Tensor* amounts = pad.inputs[1].info().constant();
  const Shape& images = ShapeOf(pad.inputs[0]);
  if (!amounts || images.num_elements() <= 0 || images[0] != windows.batch ||
      images.dim(-1) != windows.channels) {
    return input;
  }
  for (int i = 1; i < images.rank() - 1; ++i) {
    cpu::WindowAxis& axis = windows.axes[cpu::Windows::kAxes + 1 - images.rank() + i];
    axis.input = images[i];
    axis.pad_before += amounts->IntAt(2 * i);
    axis.pad_after += amounts->IntAt(2 * i + 1);
  }
  return pad.inputs[0];
}

Tail::Tail(Rewriter& rewriter, const Node& convolution, std::unordered_set<const Node*>& taken)
    : last(&convolution), channels(convolution.outputs[0].shape.dim(-1)) {
  const int64_t size = convolution.outputs[0].shape.num_elements();
  while (const Node* node = rewriter.OnlyUser(ResultOf(*last))) {
    if (node->outputs.empty() || taken.contains(node)) break;
    const ValueInfo& result = node->outputs[0];
    if (result.dtype != DType::kFloat32 || result.shape.num_elements() != size ||
        result.shape.rank() < 2 || result.shape[0] != convolution.outputs[0].shape[0] ||
        result.shape.dim(-1) != channels) {
      break;
    }
    const bool is_linear = !residual && !epilogue.clamp && !epilogue.activation;
    const bool is_reshape = IsOp(node, "Reshape") || IsOp(node, "Squeeze");
    if (!is_reshape && !TakeActivation(*node) &&
        !(is_linear && (TakeAffine(rewriter, *node) || TakeResidual(*node)))) {
      break;
    }
    taken.insert(last = node);
  }
}

bool Tail::TakeAffine(Rewriter& rewriter, const Node& node) {
  const std::optional<Step::Kind> kind = AffineKind(node, node.inputs[0].node == last);
  if (!kind || operands.size() >= kMostOperands) return false;
  for (int i = 1; i < node.outputs.size(); ++i) {
    if (!rewriter.Uses({ResultOf(node).node, i}).empty()) return false;
  }
  std::vector<Output> others;
  for (Output input : node.inputs) {
    if (input.node != last) others.push_back(input);
  }
  if (!std::ranges::all_of(others, IsPerChannel)) return false;

  steps.push_back({*kind, static_cast<int>(operands.size()),
                   kind == Step::kNormalize ? AttrOf(node, "epsilon").as_float() : 0});
  operands.insert(operands.end(), others.begin(), others.end());
  return true;
}

bool Tail::TakeResidual(const Node& node) {
  if (!IsAddition(node) || ShapeOf(node.inputs[0]) != ShapeOf(node.inputs[1])) return false;
  residual = node.inputs[node.inputs[0].node == last];
  return true;
}

bool Tail::TakeActivation(const Node& node) {
  if (epilogue.activation || node.inputs[0].node != last) return false;
  if (auto [lower, upper] = Limits(node); lower <= upper) {
    if (epilogue.clamp) {
      const double least = std::clamp<double>(epilogue.lower, lower, upper);
      upper = std::clamp<double>(epilogue.upper, lower, upper);
      lower = least;
    }
    epilogue = {
        .clamp = true, .lower = static_cast<float>(lower), .upper = static_cast<float>(upper)};
    return true;
  }
  if (node.inputs.size() != 1) return false;
  const LoopStep step = ElementwiseLoop(node);
  if (!step.parameter) epilogue.activation = step.loop;
  return epilogue.activation;
}

Tail::Affine Tail::Fold(ValueSpan values) const {
  Affine affine;
  const auto vector = [&](int i) {
    if (values[i].shape().num_elements() == channels) return Reshape(values[i], Dims{channels});
    return Call("BroadcastTo", {Reshape(values[i], Dims{1}), Ints({channels}, DType::kInt64)});
  };
  const auto shift = [&](const Value& x) { affine.bias = affine.bias ? affine.bias + x : x; };
  const auto scale = [&](const Value& x) {
    affine.scale = affine.scale ? affine.scale * x : x;
    if (affine.bias) affine.bias = affine.bias * x;
  };
  for (const auto& [kind, i, epsilon] : steps) {
    switch (kind) {
      case Step::kAdd:
        shift(vector(i));
        break;
      case Step::kSubtract:
        shift(-vector(i));
        break;
      case Step::kMultiply:
        scale(vector(i));
        break;
      case Step::kDivide:
        scale(1 / vector(i));
        break;
      case Step::kNormalize:
        shift(-vector(i + 2));
        scale(Call("Rsqrt", {vector(i + 3) + epsilon}) * vector(i));
        shift(vector(i + 1));
    }
  }
  return affine;
}

}  // namespace rillflow
