// The pass over a function's loops. It follows the tensor lists that pass between them, so that the
// loop of a gradient reads the forward loop's stacked outputs directly.
#include <algorithm>

#include "tensorflow/core/compiler/loops/pruning.h"
#include "tensorflow/core/compiler/loops/small_while.h"
#include "tensorflow/core/compiler/loops/while_to_scan.h"
#include "tensorflow/core/compiler/specialize.h"

namespace rillflow::loops {
namespace {

// In steps of a rehearsal, which take a fraction of a microsecond: what a function starts with, and
// what each of its loops adds.
constexpr int64_t kFirstBudget = 400'000, kBudgetPerLoop = 40'000;

bool HasVaryingSubscripts(const Node* node) {
  return node->op->has(kRearranges) && std::ranges::any_of(node->inputs, [](Output input) {
           return !input.info().constant() && kIntegers.contains(input.info().dtype);
         });
}

class Lowering {
 public:
  Values Add(const Node& node, ValueSpan inputs) {
    // Whatever cannot be lowered runs as it is, and raises its errors then.
    try {
      if (IsWhile(node)) return AddLoop(node, inputs);
    } catch (const Error&) {
    }
    Values outputs = graph_.Add(*node.op, inputs, node.attrs, node.name);
    try {
      FollowLists(node, inputs, outputs);
    } catch (const Error&) {
    }
    return outputs;
  }

 private:
  std::shared_ptr<KnownList> ListOf(const Value& value) const {
    const auto found = lists_.find(value.id());
    return found == lists_.end() ? nullptr : found->second;
  }

  Values AddLoop(const Node& node, ValueSpan inputs) {
    budget_ += kBudgetPerLoop;
    const Ref<Function> declared = AttrOf(node, "body").as_function();
    std::vector<Shape> shapes;
    std::vector<Tracked> variables;
    for (int i = 0; i < inputs.size(); ++i) {
      RF_REQUIRE(Compatible(inputs[i].shape(), declared->inputs()[i].info().shape),
                 "a loop variable does not fit its invariant");
      shapes.push_back(inputs[i].shape());
      variables.push_back({inputs[i], ListOf(inputs[i])});
    }
    const Ref<Function> condition = Specialize(*AttrOf(node, "cond").as_function(), shapes);
    const Ref<Function> body = Specialize(*declared, shapes);
    // A scan has no lists to keep nor subscripts to check, but takes longer to compile.
    if (std::ranges::none_of(body->nodes(), HasVaryingSubscripts)) {
      if (auto outputs = AddSmallWhile(graph_, *condition, *body, inputs)) return *outputs;
    }
    try {
      return Track(AddScan(graph_, *condition, *body, variables, budget_));
    } catch (const Error&) {
      if (auto outputs = AddSmallWhile(graph_, *condition, *body, inputs)) return *outputs;
      throw;
    }
  }

  Values Track(std::span<const Tracked> results) {
    Values outputs;
    for (const auto& [value, list] : results) {
      outputs.push_back(value);
      if (list) lists_[value.id()] = list;
    }
    return outputs;
  }

  // Notes the list that the node gives, and replaces what it reads from one.
  void FollowLists(const Node& node, ValueSpan inputs, Values& outputs) {
    if (budget_ <= 0 || inputs.empty()) return;
    const std::shared_ptr<KnownList> list = ListOf(inputs[0]);
    if (!list) return NoteNewList(node, inputs, outputs);
    if (IsOp(&node, "TensorListStack") || IsOp(&node, "TensorListGather")) {
      return ReadRows(node, *list, inputs, outputs[0]);
    }
    const ListOp op = ListOpOf(node);
    if (op == ListOp::kNone) return;
    const Shape shape =
        IsRead(op) || IsWrite(op) ? ShapeAfterAccess(op, list->shape, inputs) : list->shape;
    std::vector<Known> arguments, results(outputs.size());
    for (const Value& input : inputs) {
      arguments.push_back({input.constant() ? *input.constant() : Tensor(), ListOf(input),
                           IsZeros(input.output()) ? Element() : Element{{input}}});
    }
    if (!RunListOp(node, op, arguments, results, budget_)) return;
    for (int i = 0; i < outputs.size(); ++i) {
      const Known& result = results[i];
      if (result.tensor) outputs[i] = graph_.SharedConstant(result.tensor);
      if (result.element) outputs[i] = ElementValue(graph_, *result.element, list->dtype, shape);
      if (!result.list) continue;
      result.list->shape = MergeShapes(result.list->shape, shape);
      lists_[outputs[i].id()] = result.list;
    }
  }

  void NoteNewList(const Node& node, ValueSpan inputs, ValueSpan outputs) {
    const bool has_rows = IsOp(&node, "TensorListFromTensor");
    const bool is_empty = IsOp(&node, "EmptyTensorList");
    if (!has_rows && !is_empty && !IsOp(&node, "TensorListReserve")) return;
    const Shape declared = SpelledShape(inputs[has_rows]);
    KnownList list{outputs[0].info().contents.at(0).dtype, declared, declared};
    if (has_rows) {
      if (!IsStatic(inputs[0])) return;
      list.size = inputs[0].shape()[0];
      list.shape = inputs[0].shape().Slice(1);
    } else {
      const Tensor* count = inputs[1].constant();
      if (!count || count->size() != 1 || (is_empty && count->IntAt(0) >= 0)) return;
      list.size = is_empty ? 0 : count->IntAt(0);
    }
    if (list.size < 0 || list.size > kMostKnownRows || !kPlainData.contains(list.dtype)) return;
    for (int64_t i = 0; has_rows && i < list.size; ++i) list.elements[i] = {{inputs[0], i}};
    lists_[outputs[0].id()] = std::make_shared<KnownList>(std::move(list));
  }

  void ReadRows(const Node& node, const KnownList& list, ValueSpan inputs, Value& output) {
    const Shape shape = ShapeAfterAccess(ListOp::kGet, list.shape, inputs);
    std::vector<Element> elements;
    if (IsOp(&node, "TensorListStack")) {
      elements = list.All();
    } else {
      if (!inputs[1].constant()) return;
      for (int64_t index : inputs[1].constant()->ToInts()) {
        if (index < 0 || index >= list.size) return;
        elements.push_back(list.Get(index));
      }
    }
    if (output.dtype() == list.dtype && Compatible(output.shape().dim(0), elements.size())) {
      output = StackedValue(graph_, elements, list.dtype, shape);
    }
  }

  Simplifier graph_;
  std::unordered_map<ValueId, std::shared_ptr<KnownList>> lists_;
  int64_t budget_ = kFirstBudget;
};

Ref<Function> LowerLoops(Ref<Function> function) {
  if (std::ranges::none_of(function->nodes(), [](const Node* node) { return IsWhile(*node); })) {
    return function;
  }
  Lowering lowering;
  return PruneLoops(Retrace(*PruneLoops(function), [&](const Node& node, ValueSpan inputs) {
    return lowering.Add(node, inputs);
  }));
}

const bool kIsRegistered = RegisterRewrite(RewriteStage::kLoops, "loops", LowerLoops);

}  // namespace
}  // namespace rillflow::loops
