// Turns nodes into steps, gathering elementwise nodes of one shape into fused programs.
//
// Such a node joins the open groups that make its operands. A group is closed, and becomes a step,
// just before anything outside it needs one of its values. So an open group reads only finished
// values, and merging two cannot make a cycle.
#include <algorithm>
#include <unordered_map>

#include "tensorflow/core/compiler/plan.h"
#include "tensorflow/core/compiler/specialize.h"

namespace rillflow {
namespace {

bool IsStaticData(const TensorType& type) {
  return kPlainData.contains(type.dtype) && type.shape.num_elements() > 0;
}

LoopStep FindLoop(const Node& node) {
  if (!node.op->find_loop || node.outputs.size() != 1 || !IsStaticData(node.outputs[0])) return {};
  SmallVector<const ValueInfo*, 4> inputs;
  for (Output input : node.inputs) {
    if (!IsStaticData(input.info())) return {};
    inputs.push_back(&input.info());
  }
  return node.op->find_loop(ShapeContext(*node.op, node.attrs, inputs));
}

// A fused program broadcasts as it reads, so it needs no broadcast copy of an operand.
Output BeforeBroadcast(Output value) {
  for (int side; (side = BroadcastSource(*value.node->op)) >= 0;) {
    const Output source = value.node->inputs[side], sizes = value.node->inputs[1 - side];
    if (!IsStaticData(source.info()) || !sizes.info().constant()) break;
    value = source;
  }
  return value;
}

// Shape functions read only shapes, integers and what resources hold.
bool IsSettled(const Node& node) {
  return std::ranges::all_of(node.inputs,
                             [](Output input) {
                               const ValueInfo& info = input.info();
                               return info.constant() || (info.shape.is_fully_defined() &&
                                                          kInexact.contains(info.dtype));
                             }) &&
         std::ranges::all_of(node.outputs, &Shape::is_fully_defined, &ValueInfo::shape);
}

class Scheduler {
 public:
  explicit Scheduler(Plan& plan)
      : plan_(plan), function_(*plan.function), items_(function_.graph()->size()) {}

  void Run() {
    for (Output input : function_.inputs()) SlotOf(input);
    FindLiveNodes();
    for (const Node* node : function_.nodes()) {
      Item& item = items_[node->index];
      if (!item.is_live ||
          (node->inputs.empty() && !node->outputs.empty() && node->outputs[0].constant()))
        continue;
      item.loop.loop ? Join(*node) : AddKernelStep(*node);
    }
    for (Output output : function_.outputs()) {
      Close(output);
      plan_.outputs.push_back(SlotOf(output));
    }
  }

 private:
  // What is known of a node.
  struct Item {
    bool is_live = false;
    int uses = 0;
    LoopStep loop;
    SmallVector<Output, 3> operands;
    int first_slot = -1;
    // The node that lists this one's group, while that is open.
    int leader = -1;
    std::vector<int> members;
  };

  void FindLiveNodes() {
    auto use = [&](Output value) {
      items_[value.node->index].is_live = true;
      ++items_[value.node->index].uses;
    };
    std::ranges::for_each(function_.outputs(), use);
    for (int i = function_.nodes().size() - 1; i >= 0; --i) {
      const Node& node = *function_.nodes()[i];
      Item& item = items_[node.index];
      item.is_live |= HasSideEffects(node);
      if (!item.is_live) continue;
      item.loop = FindLoop(node);
      for (Output input : node.inputs)
        item.operands.push_back(item.loop.loop ? BeforeBroadcast(input) : input);
      std::ranges::for_each(item.operands, use);
    }
  }

  int AddSlot(const TensorType& type, const Tensor* constant) {
    plan_.slots.push_back({type, constant ? *constant : Tensor()});
    return plan_.slots.size() - 1;
  }

  int SlotOf(Output value) {
    int& first = items_[value.node->index].first_slot;
    if (first < 0) {
      first = plan_.slots.size();
      for (const ValueInfo& info : value.node->outputs) {
        AddSlot(info, value.node->inputs.empty() ? info.constant() : nullptr);
      }
    }
    return first + value.index;
  }

  void AddKernelStep(const Node& node) {
    Step step{.node = &node, .is_settled = IsSettled(node)};
    for (Output input : node.inputs) {
      Close(input);
      step.inputs.push_back(SlotOf(input));
    }
    for (int i = 0; i < node.outputs.size(); ++i)
      step.outputs.push_back(SlotOf({&NodeAt(node.index), i}));
    plan_.steps.push_back(std::move(step));
  }

  Node& NodeAt(int index) const { return function_.graph()->node(index); }

  void Join(const Node& node) {
    Item& item = items_[node.index];
    for (Output operand : item.operands) {
      if (operand.info().shape != node.outputs[0].shape) Close(operand);
    }
    item.leader = node.index;
    item.members = {node.index};
    for (Output operand : item.operands) {
      int from = items_[operand.node->index].leader, into = item.leader;
      if (from < 0 || from == into) continue;
      if (items_[from].members.size() > items_[into].members.size()) std::swap(from, into);
      for (int member : std::exchange(items_[from].members, {})) {
        items_[member].leader = into;
        items_[into].members.push_back(member);
      }
    }
  }

  // Makes a step of the open group that computes `value`, if there is one.
  void Close(Output value) {
    const int leader = items_[value.node->index].leader;
    if (leader < 0) return;
    std::vector<int> members = std::exchange(items_[leader].members, {});
    std::ranges::sort(members);
    auto is_member = [&](Output operand) { return items_[operand.node->index].leader == leader; };

    Step step;
    std::vector<TensorType> input_types;
    std::unordered_map<int, int> input_of_slot, parameter_of_member;
    auto add_input = [&](int slot) {
      const auto [entry, is_new] = input_of_slot.try_emplace(slot, step.inputs.size());
      if (is_new) {
        step.inputs.push_back(slot);
        input_types.push_back(plan_.slots[slot]);
      }
      return entry->second;
    };
    for (int member : members) {
      for (Output operand : items_[member].operands) {
        is_member(operand) ? --items_[operand.node->index].uses : add_input(SlotOf(operand));
      }
      if (const Tensor& parameter = items_[member].loop.parameter) {
        parameter_of_member[member] = add_input(AddSlot({parameter.dtype(), {}}, &parameter));
      }
    }

    std::vector<FusedOp> ops;
    std::vector<int> outputs;
    for (int member : members) {
      const Item& item = items_[member];
      Node& node = NodeAt(member);
      FusedOp op{&node, item.loop.loop, {}, node.outputs[0].dtype};
      for (Output operand : item.operands) {
        op.operands.push_back(
            is_member(operand)
                ? step.inputs.size() +
                      (std::ranges::lower_bound(members, operand.node->index) - members.begin())
                : input_of_slot[SlotOf(operand)]);
      }
      if (item.loop.parameter) op.operands.push_back(parameter_of_member[member]);
      if (item.uses > 0) {
        outputs.push_back(step.inputs.size() + ops.size());
        step.outputs.push_back(SlotOf({&node, 0}));
      }
      ops.push_back(std::move(op));
    }
    for (int member : members) items_[member].leader = -1;
    step.program =
        std::make_unique<FusedProgram>(value.info().shape, input_types, std::move(ops), outputs);
    plan_.steps.push_back(std::move(step));
  }

  Plan& plan_;
  const Function& function_;
  std::vector<Item> items_;
};

}  // namespace

void ScheduleSteps(Plan& plan) { Scheduler(plan).Run(); }

}  // namespace rillflow
