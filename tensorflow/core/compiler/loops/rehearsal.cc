#include "tensorflow/core/compiler/loops/rehearsal.h"

#include <algorithm>

#include "tensorflow/core/ops/functional/callee.h"

namespace rillflow::loops {
namespace {

// The data of an element that is part of a constant index, or none.
Tensor IndexIn(const Element& element) {
  const Tensor* source = element.size() == 1 ? element[0].source.constant() : nullptr;
  if (!source) return {};
  const Shape shape = source->shape().Slice(element[0].row >= 0);
  if (!IsIndexLike(source->dtype(), shape)) return {};
  return source->View(std::max<int64_t>(element[0].row, 0) * shape.num_elements(), shape);
}

// Runs those nodes of a function that may be known, turn after turn, and notes their results.
class Player {
 public:
  Player(const Function& function, int64_t& budget) : budget_(budget) {
    for (Output input : function.inputs()) SlotOf(input);
    for (const Node* node : function.nodes()) {
      const ListOp op = ListOpOf(*node);
      if (op == ListOp::kNone && !MayGiveIndices(*node)) continue;
      Part& part = parts_.emplace_back(node, op);
      for (Output input : node->inputs) part.inputs.push_back(SlotOf(input));
      for (int i = 0; i < node->outputs.size(); ++i) {
        part.outputs.push_back(SlotOf({ResultOf(*node).node, i}));
      }
      for (int slot : part.inputs) slots_[slot].last_use = node;
      if (IsWrite(op) && !IsZeros(node->inputs.back())) {
        part.written = Value(function.graph(), node->inputs.back());
      }
    }
    for (Output output : function.outputs()) {
      results_.push_back(SlotOf(output));
      slots_[results_.back()].last_use = nullptr;
    }
  }

  std::vector<Known> Play(std::vector<Known> inputs, int64_t turn) {
    for (int i = 0; i < inputs.size(); ++i) Set(i, std::move(inputs[i]));
    for (Part& part : parts_) Play(part, turn);
    std::vector<Known> results;
    for (int slot : results_) results.push_back(slots_[slot].known);
    for (Slot& slot : slots_) slot.known.list = nullptr;
    return results;
  }

  void Report(Rehearsal& rehearsal) {
    for (Slot& slot : slots_) {
      if (slot.data.size() == rehearsal.turns) rehearsal.data[slot.id] = std::move(slot.data);
      if (slot.reads.size() == rehearsal.turns) rehearsal.reads[slot.id] = std::move(slot.reads);
    }
    for (const Part& part : parts_) {
      if (part.times_followed == rehearsal.turns) rehearsal.followed.insert(part.node);
    }
  }

 private:
  struct Slot {
    ValueId id;
    Known known;
    const Node* last_use = nullptr;
    std::vector<Tensor> data;
    std::vector<Element> reads;
  };

  struct Part {
    const Node* node;
    ListOp op;
    SmallVector<int, 4> inputs, outputs;
    // Null for zeros.
    Value written;
    int64_t times_followed = 0;
  };

  static bool MayGiveIndices(const Node& node) {
    return !node.inputs.empty() && !IsStateful(*node.op, node.attrs) && !node.op->has(kMayBlock) &&
           std::ranges::all_of(node.outputs, [](const ValueInfo& info) {
             return (kIndices | DType::kBool).contains(info.dtype);
           });
  }

  int SlotOf(Output value) {
    const auto [entry, is_new] = numbers_.try_emplace(value.id(), slots_.size());
    if (is_new) {
      Slot& slot = slots_.emplace_back(value.id());
      if (const Tensor* constant = value.info().constant()) slot.known.tensor = *constant;
    }
    return entry->second;
  }

  void Set(int index, Known known) {
    Slot& slot = slots_[index];
    if (known.element) {
      known.tensor = IndexIn(*known.element);
      slot.reads.push_back(*std::exchange(known.element, std::nullopt));
    }
    if (known.tensor) slot.data.push_back(known.tensor);
    slot.known = std::move(known);
  }

  void Play(Part& part, int64_t turn) {
    SmallVector<Known, 2> outputs(part.outputs.size());
    if (part.op == ListOp::kNone) {
      Compute(part, outputs);
    } else {
      SmallVector<Known, 3> inputs;
      for (int slot : part.inputs) inputs.push_back(slots_[slot].known);
      for (int slot : part.inputs) {
        if (slots_[slot].last_use == part.node) slots_[slot].known.list = nullptr;
      }
      inputs.back().element =
          part.written ? Element{{part.written, part.written.constant() ? Term::kWhole : turn}}
                       : Element();
      part.times_followed += RunListOp(*part.node, part.op, inputs, outputs, budget_);
    }
    for (int i = 0; i < outputs.size(); ++i) Set(part.outputs[i], std::move(outputs[i]));
    --budget_;
  }

  void Compute(const Part& part, std::span<Known> outputs) {
    SmallVector<const Tensor*, 4> inputs;
    for (int slot : part.inputs) {
      if (!slots_[slot].known.tensor) return;
      inputs.push_back(&slots_[slot].known.tensor);
    }
    KernelContext kernel(*part.node->op, part.node->attrs, inputs);
    for (int i = 0; i < outputs.size(); ++i) {
      if (!IsIndexLike(kernel.output_dtype(i), kernel.output_shape(i))) return;
    }
    kernel.Run();
    for (int i = 0; i < outputs.size(); ++i) outputs[i].tensor = kernel.results()[i];
  }

  int64_t& budget_;
  std::unordered_map<ValueId, int> numbers_;
  std::vector<Slot> slots_;
  std::vector<Part> parts_;
  std::vector<int> results_;
};

}  // namespace

Rehearsal Rehearse(const Function& condition, const Function& body, std::vector<Known> variables,
                   int64_t& budget) {
  Player test(condition, budget), turn(body, budget);
  Rehearsal rehearsal;
  for (;; ++rehearsal.turns) {
    const Tensor goes_on = test.Play(variables, rehearsal.turns)[0].tensor;
    RF_REQUIRE(goes_on, "the condition depends on data");
    if (!IsTrue(goes_on)) break;
    RF_REQUIRE(--budget > 0 && rehearsal.turns < kMostKnownRows, "the loop is too long");
    variables = turn.Play(std::move(variables), rehearsal.turns);
    // Both functions take the first shapes for granted.
    for (int i = 0; i < variables.size(); ++i) {
      const Tensor& next = variables[i].tensor;
      RF_REQUIRE(!next || next.shape() == body.inputs()[i].info().shape,
                 "a loop variable changes its shape");
    }
  }
  turn.Report(rehearsal);
  rehearsal.final = std::move(variables);
  return rehearsal;
}

}  // namespace rillflow::loops
