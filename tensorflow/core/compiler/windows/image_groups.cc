// Takes a large batch through a stretch of layers a few images at a time. What passes between the
// layers then stays in the cache and takes little memory, and threads do not wait for each other.
#include <algorithm>
#include <map>
#include <unordered_set>

#include "tensorflow/core/compiler/nodes.h"
#include "tensorflow/core/compiler/windows/layer.h"
#include "tensorflow/core/compiler/windows/patterns.h"
#include "tensorflow/core/platform/thread_pool.h"
#include "tensorflow/core/runtime/executor.h"
#include "tensorflow/core/runtime/expressions.h"
#include "tensorflow/core/runtime/tracer.h"

namespace rillflow {
namespace {

// The largest tensor of a group should have about this many elements.
constexpr int64_t kGroupElements = 1 << 18;

Shape WithBatch(Shape shape, int64_t batch) {
  shape[0] = batch;
  return shape;
}

Tensor Images(const Tensor& all, int64_t first, int64_t count) {
  return all.View(all.size() / all.dim(0) * first, WithBatch(all.shape(), count));
}

// `split` lists the inputs that hold images. The others go to each group whole.
void ByImagesCpu(KernelContext& context) {
  const Ref<Function> body = context.attr("body").as_function();
  const Dims split = context.attr("split").as_ints();
  const Tensor& output = context.output();
  const int64_t size = context.attr("group").as_int(), groups = (output.dim(0) - 1) / size + 1;
  const auto run = [&](int64_t group) {
    const int64_t first = group * size, count = std::min(size, output.dim(0) - first);
    std::vector<const Tensor*> inputs;
    for (int i = 0; i < context.num_inputs(); ++i) inputs.push_back(&context.input(i));
    std::vector<Tensor> parts(split.size());
    for (int i = 0; i < split.size(); ++i) {
      inputs[split[i]] = &(parts[i] = Images(context.input(split[i]), first, count));
    }
    Tensor result;
    RunFunction(*body, inputs, {&result, 1});
    CopyElements(DType::kFloat32, result.data(), Images(output, first, count).mutable_data(),
                 result.size());
  };
  // If the last groups would leave most threads idle, they share each of those instead.
  const int64_t rest = groups % NumThreads();
  const int64_t apart = 2 * rest > NumThreads() ? groups : groups - rest;
  if (apart > 0) ParallelTasks(apart, run);
  for (int64_t group = apart; group < groups; ++group) run(group);
}

const OpDef& ByImagesOp() {
  static const OpDef& op =
      PlanOp(
          "_ByImages(inputs: *Tin; body: func, split: list(int), group: int, shape: shape) -> "
          "output: float32")
          .Shape([](ShapeContext& context) {
            context.set_output_shape(0, context.attr("shape").as_shape());
          })
          .Cpu(ByImagesCpu);
  return op;
}

// Whether the input is known, and `test` holds for its numbers.
bool HasInts(const Node& node, int input, FunctionRef<bool(const Dims&)> test) {
  const Tensor* constant = node.inputs[input].info().constant();
  return constant && test(constant->ToInts());
}

// Whether each image of the result follows from that image of the inputs that have its rank and
// batch size, and from the whole of the others.
bool IsPerImage(const Node& node) {
  if (node.outputs.size() != 1 || IsStateful(*node.op, node.attrs)) return false;
  const Shape& shape = node.outputs[0].shape;
  if (node.outputs[0].dtype != DType::kFloat32 || shape.rank() < 2 || shape.num_elements() <= 0) {
    return false;
  }
  for (Output input : node.inputs) {
    if (!ShapeOf(input).is_fully_defined()) return false;
  }
  if (node.op->find_loop) return ElementwiseLoop(node).loop;
  const Shape& first = ShapeOf(node.inputs[0]);
  const auto spares_batch = [&](const Dims& axes) {
    return std::ranges::all_of(axes, [&](int64_t axis) { return axis % first.rank(); });
  };
  if (IsOp(&node, "ConcatV2")) return HasInts(node, node.inputs.size() - 1, spares_batch);
  if (IsOp(&node, "Mean") || IsOp(&node, "Max")) return HasInts(node, 1, spares_batch);
  if (IsOp(&node, "Pad")) {
    return HasInts(node, 1, [](const Dims& amounts) { return amounts[0] + amounts[1] == 0; });
  }
  if (IsOp(&node, "Reshape")) return first.rank() > 0 && first[0] == shape[0];
  return IsOp(&node, "MaxPool") || IsOp(&node, "AvgPool") || IsLightLayer(node);
}

// For a node that IsPerImage.
bool HoldsImages(const Node& node, int input) {
  if (IsLightLayer(node)) return LayerInputHoldsImages(node, input);
  if (!node.op->find_loop && !IsOp(&node, "ConcatV2")) return input == 0;
  const Shape &shape = ShapeOf(node.inputs[input]), &result = node.outputs[0].shape;
  return shape.rank() == result.rank() && shape[0] == result[0];
}

// Traces the nodes for one group of images, and applies that to the batch.
Values ApplyByImages(Rewriter& rewriter, const std::vector<const Node*>& nodes, int64_t group) {
  const int64_t images = nodes[0]->outputs[0].shape[0] % group == 0 ? group : kUnknownDim;
  Values arguments;
  Dims split;
  Ref<Function> body;
  {
    const auto tracer = MakeRef<Tracer>(MakeRef<Graph>("image_group"));
    const TraceScope scope(tracer);
    std::map<std::pair<ValueId, bool>, Value> values;
    Value result;
    for (const Node* node : nodes) {
      tracer->origin = node->origin;
      Values inputs;
      for (int i = 0; i < node->inputs.size(); ++i) {
        const Output input = node->inputs[i];
        const bool holds_images = HoldsImages(*node, i);
        Value& value = values[{input.id(), holds_images}];
        if (!value && !holds_images && input.info().constant()) {
          value = Constant(*input.info().constant());
        } else if (!value) {
          if (holds_images) split.push_back(arguments.size());
          const Shape shape = holds_images ? WithBatch(ShapeOf(input), images) : ShapeOf(input);
          value = tracer->AddInput(TensorType{input.info().dtype, shape});
          arguments.push_back(rewriter.Now(input));
        }
        inputs.push_back(value);
      }
      result = IsOp(node, "Reshape")
                   ? Reshape(inputs[0], WithBatch(node->outputs[0].shape, -1).dims())
                   : Apply(*node->op, inputs, node->attrs, node->name)[0];
      values[{ResultOf(*node).id(), true}] = result;
    }
    body = tracer->Finish("image_group", {result});
  }
  const Shape& shape = nodes.back()->outputs[0].shape;
  return Apply(ByImagesOp(), arguments,
               {{"body", body}, {"split", split}, {"group", group}, {"shape", shape}});
}

// Nodes that work per image, in program order, gathered until one has a use that cannot join them.
class Stretch {
 public:
  explicit Stretch(Rewriter& rewriter) : rewriter_(rewriter) {}

  void Offer(const Node& node) {
    const int64_t uses_of_members = std::ranges::count_if(
        node.inputs, [&](Output input) { return members_.contains(input.node); });
    if (uses_of_members == 0 && !(IsLightLayer(node) && (nodes_.empty() || HasBatch(node)))) return;
    nodes_.push_back(&node);
    members_.insert(&node);
    const std::span<const Use> uses = rewriter_.Uses(ResultOf(node));
    open_uses_ -= uses_of_members;
    if (open_uses_ == 0) closed_size_ = nodes_.size();
    open_uses_ += uses.size();
    const auto can_join = [](const Use& use) {
      return use.node && IsPerImage(*use.node) && HoldsImages(*use.node, use.input);
    };
    if (uses.empty() || !std::ranges::all_of(uses, can_join)) Close();
  }

 private:
  bool HasBatch(const Node& node) const {
    return node.outputs[0].shape[0] == nodes_[0]->outputs[0].shape[0];
  }

  void Close() {
    std::vector<const Node*> nodes = std::exchange(nodes_, {});
    nodes.resize(closed_size_);
    members_.clear();
    open_uses_ = 0;
    const int64_t batch = nodes[0]->outputs[0].shape[0];
    int64_t largest = 0;
    for (const Node* node : nodes) {
      largest = std::max(largest, node->outputs[0].shape.num_elements() / batch);
    }
    const int64_t group = std::max<int64_t>(kGroupElements / largest, 1);
    // Elementwise ops gain too little to repay copying the result.
    const auto gains = [](const Node* node) {
      return !node->op->has(kView) && !node->op->find_loop;
    };
    if (std::ranges::count_if(nodes, gains) < 2 || batch < 2 * group) return;
    rewriter_.Replace(*nodes.back(), [&rewriter = rewriter_, nodes, group] {
      return ApplyByImages(rewriter, nodes, group);
    });
  }

  Rewriter& rewriter_;
  std::vector<const Node*> nodes_;
  std::unordered_set<const Node*> members_;
  // Of the members' results, by nodes that are still to come.
  int64_t open_uses_ = 0;
  // The most of the first nodes of which only the last one's result is used elsewhere.
  size_t closed_size_ = 0;
};

Ref<Function> GroupImages(Ref<Function> function) {
  Rewriter rewriter(function);
  Stretch stretch(rewriter);
  for (const Node* node : function->nodes()) stretch.Offer(*node);
  return rewriter.Finish();
}

const bool kRegistered = RegisterRewrite(RewriteStage::kWindows, "3 image groups", GroupImages);

}  // namespace
}  // namespace rillflow
