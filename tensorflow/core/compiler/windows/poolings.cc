// Moves work across max pooling, to the side where there are fewer pixels.
#include "tensorflow/core/compiler/windows/patterns.h"
#include "tensorflow/core/ops/window/window.h"

namespace rillflow {
namespace {

bool IsRectifier(const Node* node) { return IsOp(node, "Relu") || IsOp(node, "Relu6"); }

cpu::Windows PoolWindows(const Node& node) {
  const Dims sizes = AttrOf(node, "ksize").as_ints();
  return WindowsOf(node, ShapeOf(node.inputs[0]), IntSpan(sizes).subspan(1));
}

// Whether it pools pixels, as opposed to channels.
bool IsSpatialPooling(const Node* node, std::string_view name) {
  return IsOp(node, name) && IsPlainWindowOp(*node) && AttrOf(*node, "ksize").as_ints()[3] == 1;
}

// Zeros around rectified images never exceed them, so the pooling can skip the border.
void SkipZeroBorder(Rewriter& rewriter, const Node& pool) {
  cpu::Windows windows = PoolWindows(pool);
  const Output images = AbsorbPadding(pool.inputs[0], windows);
  if (images == pool.inputs[0] || !IsRectifier(images.node)) return;
  Dims amounts(8, 0);
  for (int i : {1, 2}) {
    const cpu::WindowAxis& axis = windows.axes[i];
    if (axis.pad_before >= axis.size || axis.pad_after >= axis.size) return;
    amounts[2 * i] = axis.pad_before;
    amounts[2 * i + 1] = axis.pad_after;
  }
  rewriter.Replace(pool, [=, &rewriter, &pool] {
    Attrs attrs = pool.attrs;
    attrs.Set("padding", "EXPLICIT").Set("explicit_paddings", amounts);
    return Apply(*pool.op, {rewriter.Now(images)}, attrs);
  });
}

// Whether the gradient's second input is this pooling of its first, as it is meant to be.
bool IsGradientOf(const Node& gradient, const Node* pool) {
  if (!IsSpatialPooling(pool, "MaxPool") || pool->inputs[0] != gradient.inputs[0]) return false;
  std::string keys[2];
  for (std::string_view name : {"ksize", "strides", "padding", "explicit_paddings"}) {
    AttrOf(gradient, name).AppendKey(keys[0]);
    AttrOf(*pool, name).AppendKey(keys[1]);
  }
  return keys[0] == keys[1];
}

// Only the winners of windows get a gradient, and each equals its window's maximum. So the slope
// of a rectifier before the pooling can be read from the maxima, and a sum over all the pixels can
// be taken before the gradient is spread.
void MoveBeforeGradient(Rewriter& rewriter, const Node& gradient) {
  const Node* slope = rewriter.OnlyUser(ResultOf(gradient));
  if (!(IsOp(slope, "ReluGrad") || IsOp(slope, "Relu6Grad")) ||
      slope->inputs[1] != gradient.inputs[0] || !IsGradientOf(gradient, gradient.inputs[1].node)) {
    slope = nullptr;
  }
  if (slope) {
    rewriter.Replace(*slope, [&rewriter, &gradient, slope] {
      const Value& maxima = rewriter.Now(gradient.inputs[1]);
      const Value sloped = Apply(*slope->op, {rewriter.Now(gradient.inputs[2]), maxima})[0];
      return Apply(*gradient.op, {rewriter.Now(gradient.inputs[0]), maxima, sloped},
                   gradient.attrs);
    });
  }
  const Output spread = ResultOf(slope ? *slope : gradient);
  for (const auto& [sum, input] : rewriter.Uses(spread)) {
    const Tensor* axes = IsOp(sum, "Sum") ? sum->inputs[1].info().constant() : nullptr;
    const bool sums_pixels =
        axes ? axes->ToInts() == Dims{0, 1, 2} : IsOp(sum, "BiasAddGrad") && IsPlainWindowOp(*sum);
    if (!sums_pixels) continue;
    rewriter.Replace(*sum, [&rewriter, sum, spread] {
      const Value& now = rewriter.Now(spread);
      Values inputs = {Value(now.graph(), now.output().node->inputs[2])};
      if (sum->inputs.size() > 1) inputs.push_back(rewriter.Now(sum->inputs[1]));
      return Apply(*sum->op, inputs, sum->attrs);
    });
  }
}

Ref<Function> RewritePoolings(Ref<Function> function) {
  Rewriter rewriter(function);
  for (const Node* node : function->nodes()) {
    if (IsSpatialPooling(node, "MaxPool")) SkipZeroBorder(rewriter, *node);
    if (IsSpatialPooling(node, "MaxPoolGrad")) MoveBeforeGradient(rewriter, *node);
  }
  return rewriter.Finish();
}

const bool kRegistered = RegisterRewrite(RewriteStage::kWindows, "1 poolings", RewritePoolings);

}  // namespace
}  // namespace rillflow
