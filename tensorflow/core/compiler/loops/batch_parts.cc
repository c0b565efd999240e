#include "tensorflow/core/compiler/loops/batch_parts.h"

#include <algorithm>
#include <bit>
#include <unordered_set>

#include "tensorflow/core/compiler/loops/boxes.h"
#include "tensorflow/core/compiler/products/product_op.h"

namespace rillflow::loops {
namespace {

// Enough for a product to use each weight well, and for an op to outweigh its setting up.
constexpr int64_t kGoodExamples = 16, kGoodElements = 2048;
constexpr int64_t kFewestExamples = 4, kFewestElements = 512;
// In streamed additions, for a turn of one part. Above it, the ops use the threads well themselves.
constexpr double kLargeTurn = 1 << 20;
constexpr int64_t kManyParts = 16;
constexpr double kSmallestLoop = 1 << 17;

bool IsAmong(const Node& node, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, node.op->name);
}

bool HasBatch(const Shape& shape, int64_t batch) {
  return shape.is_fully_defined() && shape.rank() > 0 && shape[0] == batch;
}

bool SparesFirstAxis(Output axes, int rank) {
  const Tensor* list = axes.info().constant();
  return list && std::ranges::none_of(list->ToInts(),
                                      [&](int64_t axis) { return CanonicalAxis(axis, rank) == 0; });
}

// Whether each example of input 0 gives one of each output, both having the batch as a first axis.
bool KeepsExamplesApart(const Node& node) {
  const Shape& shape = node.inputs[0].info().shape;
  if (!std::ranges::all_of(std::span(node.inputs).subspan(1),
                           [](Output input) { return input.info().constant(); })) {
    return false;
  }
  if (node.op->has(kView)) return node.inputs[0].info().dtype == node.outputs[0].dtype;
  if (IsAmong(node, {"Sum", "Mean", "Max", "Min", "Prod", "Any", "All", "ArgMax", "ArgMin",
                     "Cumsum", "ReverseV2"})) {
    return SparesFirstAxis(node.inputs[1], shape.rank());
  }
  if (IsOp(&node, "SplitV")) return SparesFirstAxis(node.inputs[2], shape.rank());
  if (IsOp(&node, "Transpose")) return node.inputs[1].info().constant()->IntAt(0) == 0;
  if (IsOp(&node, "Unpack")) return CanonicalAxis(AttrOf(node, "axis").as_int(), shape.rank()) != 0;
  if (IsAmong(node, {"Softmax", "LogSoftmax"})) return shape.rank() > 1;
  if (IsOp(&node, "BroadcastTo")) return shape.rank() == node.outputs[0].shape.rank();
  return IsAmong(node, {"Slice", "Tile", "Pad", "ZerosLike", "OnesLike"});
}

// The inputs whose first axis is the batch, if the outputs' is. None if the node mixes examples.
std::optional<Dims> BatchedInputs(const Node& node, int64_t batch) {
  if (node.inputs.empty()) return std::nullopt;
  const Shape& result = node.outputs[0].shape;
  Dims all, alike;
  for (int i = 0; i < node.inputs.size(); ++i) {
    const Shape& shape = node.inputs[i].info().shape;
    all.push_back(i);
    if (shape.rank() == result.rank() && shape.dim(0) != 1) alike.push_back(i);
  }
  if (ElementwiseLoop(node).loop || IsAmong(node, {"AddN", kProductOp})) return alike;
  if (IsOp(&node, "BatchMatMulV2") && result.rank() > 2) return alike;
  if (IsOp(&node, "MatMul") && !AttrOf(node, "transpose_a").as_bool()) return Dims{0};
  if (IsOp(&node, "SparseSoftmaxCrossEntropyWithLogits")) return all;
  if (IsOp(&node, "Pack") && CanonicalAxis(AttrOf(node, "axis").as_int(), result.rank()) != 0) {
    return all;
  }
  if (IsOp(&node, "ConcatV2") && SparesFirstAxis(node.inputs.back(), result.rank())) {
    all.pop_back();
    return all;
  }
  if (IsOp(&node, "Split") && SparesFirstAxis(node.inputs[0], result.rank())) return Dims{1};
  if (const std::optional<Selection> box = FixedBox(node)) {
    const int input = IsOp(&node, "StridedSlice") ? 0 : 4;
    const Shape& whole = input == 0 ? node.inputs[0].info().shape : result;
    if (!HasBatch(whole, batch) || !HasBatch(box->shape, batch) ||
        box->layout.strides[0] != whole.num_elements() / batch) {
      return std::nullopt;
    }
    return Dims{input};
  }
  return KeepsExamplesApart(node) ? std::optional(Dims{0}) : std::nullopt;
}

// The values whose first axis is the batch, if all the results' is and the examples stay apart.
std::optional<std::unordered_set<ValueId>> FindBatched(const Function& body, int carried,
                                                       int64_t batch) {
  std::unordered_set<ValueId> batched, shared;
  bool is_sound = true;
  auto mark = [&](Output value) {
    batched.insert(value.id());
    is_sound &= HasBatch(value.info().shape, batch) && !shared.contains(value.id());
  };
  std::ranges::for_each(body.outputs(), mark);
  std::ranges::for_each(std::span(body.inputs()).first(carried), mark);
  for (int n = body.nodes().size() - 1; n >= 0 && is_sound; --n) {
    Node& node = *body.nodes()[n];
    if (HasSideEffects(node)) return std::nullopt;
    bool is_batched = false;
    for (int i = 0; i < node.outputs.size(); ++i) is_batched |= batched.contains(node.first_id + i);
    for (int i = 0; is_batched && i < node.outputs.size(); ++i) mark({&node, i});
    const std::optional<Dims> inputs = is_batched && is_sound ? BatchedInputs(node, batch) : Dims();
    if (!inputs) return std::nullopt;
    for (int i = 0; i < node.inputs.size(); ++i) {
      if (std::ranges::count(*inputs, i)) {
        mark(node.inputs[i]);
      } else {
        shared.insert(node.inputs[i].id());
        is_sound &= !batched.contains(node.inputs[i].id());
      }
    }
  }
  return is_sound ? std::optional(batched) : std::nullopt;
}

Shape WithExamples(Shape shape, int64_t examples) {
  shape[0] = examples;
  return shape;
}

// Applies a node with batched outputs to fewer examples.
Values ApplyToPart(const Node& node, ValueSpan inputs, int64_t examples) {
  const Shape shape = WithExamples(node.outputs[0].shape, examples);
  auto sizes = [&](DType dtype) { return Constant(Tensor::Ints(shape.dims(), dtype)); };
  if (node.op->has(kView)) return Apply("Reshape", {inputs[0], sizes(DType::kInt64)});
  if (IsOp(&node, kProductOp)) return {MultiplyPacked(inputs, shape[1])};
  Values arguments(inputs);
  const int spelled = IsOp(&node, "StridedSliceGrad") ? 0
                      : IsOp(&node, "BroadcastTo")    ? 1
                      : IsOp(&node, "Slice")          ? 2
                                                      : -1;
  if (spelled >= 0) arguments[spelled] = sizes(inputs[spelled].dtype());
  const Values outputs = Apply(*node.op, arguments, node.attrs, node.name);
  for (int i = 0; i < outputs.size(); ++i) {
    RF_REQUIRE(outputs[i].shape() == WithExamples(node.outputs[i].shape, examples),
               "an op depends on the size of the batch");
  }
  return outputs;
}

Ref<Function> BodyOfPart(const Function& body, const std::unordered_set<ValueId>& batched,
                         int64_t examples) {
  std::vector<ValueInfo> inputs;
  for (Output input : body.inputs()) {
    inputs.push_back(input.info());
    if (batched.contains(input.id())) inputs.back().shape[0] = examples;
  }
  auto apply = [&](const Node& node, ValueSpan values) {
    return batched.contains(node.first_id) ? ApplyToPart(node, values, examples)
                                           : Apply(*node.op, values, node.attrs, node.name);
  };
  return Retrace(body, apply, inputs);
}

int64_t CountParts(const Scan& scan, int64_t batch) {
  constexpr double kMultiplyAddsPerAddition = 8;
  double work = 0;
  int64_t widest = 1;
  for (const Node* node : scan.bodies[0]->nodes()) {
    if (node->outputs.empty() || !HasBatch(node->outputs[0].shape, batch)) continue;
    const int64_t size = node->outputs[0].shape.num_elements();
    const bool multiplies = IsAmong(*node, {kProductOp, "MatMul", "BatchMatMulV2"});
    work +=
        size * (multiplies ? node->inputs[0].info().shape.dim(-1) / kMultiplyAddsPerAddition : 1);
    widest = std::max(widest, size / batch);
  }
  int64_t parts = std::bit_floor<uint64_t>(batch / std::max(kGoodExamples, kGoodElements / widest));
  if (parts < 2)
    parts = batch >= 2 * kFewestExamples && batch * widest >= 2 * kFewestElements ? 2 : 1;
  const bool is_too_coarse = parts < kManyParts && work / parts > kLargeTurn;
  return is_too_coarse || work * scan.turns < kSmallestLoop ? 1 : parts;
}

}  // namespace

void DivideBatch(Scan& scan) {
  const Ref<Function> body = scan.bodies[0];
  if (body->outputs().empty() || body->outputs()[0].info().shape.rank() < 1) return;
  const int64_t batch = body->outputs()[0].info().shape[0];
  const int64_t parts = batch > 1 ? CountParts(scan, batch) : 1;
  const auto batched = parts > 1 ? FindBatched(*body, scan.num_carried(), batch) : std::nullopt;
  if (!batched) return;
  std::vector<Ref<Function>> bodies;
  try {
    if (batch % parts) bodies.push_back(BodyOfPart(*body, *batched, batch / parts + 1));
    bodies.push_back(BodyOfPart(*body, *batched, batch / parts));
  } catch (const Error&) {
    return;  // A constant spells the size of the batch.
  }
  scan.bodies = std::move(bodies);
  scan.parts = parts;
  scan.batch = batch;
  for (int i = 0; i < scan.roles.size(); ++i) {
    scan.is_batched[i] = batched->contains(body->inputs()[i].id());
  }
}

}  // namespace rillflow::loops
