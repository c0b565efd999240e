// Turns nodes into steps, gathering those that work row by row into fused programs.
//
// Such a node joins the open groups that make its operands. A group is closed, and becomes a step,
// just before anything outside it needs one of its values. So an open group reads only finished
// values, and merging two cannot make a cycle.
//
// A write to a variable joins the group that makes its value, and so do later reads of it. Such
// writes wait only past steps that can neither see them nor fail. And an op that may fail does not
// wait past a side effect, so no program has both, and none fails with a variable half written.
#include <algorithm>
#include <set>

#include "tensorflow/core/compiler/fused_step.h"
#include "tensorflow/core/compiler/nodes.h"

namespace rillflow {
namespace {

// A step holds the lock of each variable that it writes.
constexpr int kMostWaitingWrites = 24;

class Scheduler {
 public:
  explicit Scheduler(Plan& plan)
      : plan_(plan), function_(*plan.function), items_(function_.graph()->size()) {}

  void Run() {
    for (Output input : function_.inputs()) SlotOf(input);
    FindLiveNodes();
    for (const Node* node : function_.nodes()) {
      const bool is_constant =
          node->inputs.empty() && !node->outputs.empty() && node->outputs[0].constant();
      if (items_[node->index].is_live && !is_constant) Add(*node);
    }
    CloseWrites();
    for (Output output : function_.outputs()) {
      Close(output.node->index);
      plan_.outputs.push_back(SlotOf(output));
    }
    plan_.distinct_variables.assign(distinct_variables_.begin(), distinct_variables_.end());
  }

 private:
  struct Group {
    std::vector<int> members;
    // Zero while all members are elementwise, and so of one size.
    int64_t rows = 0;
    // How many nodes that might yet join it use its values.
    int awaited_uses = 0;
  };

  // What is known of a node.
  struct Item {
    bool is_live = false;
    // By the function's outputs, and by nodes outside its group.
    int uses = 0;
    FusionRole role;
    int first_slot = -1;
    // The node that holds this one's group, while that is open.
    int leader = -1;
    Group group;
    // The member that computes its value: itself, unless it is a view or a read.
    int maker = -1;
    // Its number in its program.
    int value = -1;
    TensorType parameter_type;
  };

  Node& NodeAt(int index) const { return function_.graph()->node(index); }
  Item& ItemOf(Output value) { return items_[value.node->index]; }
  Group* GroupOf(Output value) {
    return ItemOf(value).leader < 0 ? nullptr : &items_[ItemOf(value).leader].group;
  }

  void FindLiveNodes() {
    const bool has_machine_code = machine_code::IsAvailable();
    auto use = [&](Output value) { ItemOf(value).is_live = true, ++ItemOf(value).uses; };
    std::ranges::for_each(function_.outputs(), use);
    for (int i = function_.nodes().size() - 1; i >= 0; --i) {
      const Node& node = *function_.nodes()[i];
      Item& item = items_[node.index];
      item.is_live |= HasSideEffects(node);
      if (!item.is_live) continue;
      item.role = FindFusionRole(node, has_machine_code);
      // Only the function's inputs have slots so far, and a call can tell only those variables
      // apart.
      if (item.role.is_on_variable() && ItemOf(node.inputs[0]).first_slot < 0) item.role = {};
      if (item.role.kind == FusionRole::kComputes && item.role.rows == 0) {
        std::ranges::for_each(item.role.operands, use);
      } else {
        std::ranges::for_each(node.inputs, use);
      }
    }
  }

  int AddSlot(const TensorType& type, const Tensor* constant) {
    plan_.slots.push_back({type, constant ? *constant : Tensor()});
    return plan_.slots.size() - 1;
  }

  int SlotOf(Output value) {
    int& first = ItemOf(value).first_slot;
    if (first < 0) {
      first = plan_.slots.size();
      for (const ValueInfo& info : value.node->outputs) {
        AddSlot(info, value.node->inputs.empty() ? info.constant() : nullptr);
      }
    }
    return first + value.index;
  }

  void Add(const Node& node) {
    if (HasSideEffects(node)) {
      for (int index : std::exchange(may_fail_, {})) Close(index);
    }
    const FusionRole& role = items_[node.index].role;
    switch (role.kind) {
      case FusionRole::kComputes:
        return AddComputation(node);
      case FusionRole::kJoins:
        return std::ranges::any_of(role.operands, [&](Output part) { return GroupOf(part); })
                   ? AddComputation(node)
                   : AddKernelStep(node);
      case FusionRole::kViews:
        return GroupOf(node.inputs[0]) ? Join(node, ItemOf(node.inputs[0]).maker)
                                       : AddKernelStep(node);
      case FusionRole::kReadsVariable:
        return AddRead(node);
      case FusionRole::kWritesVariable:
        return AddWrite(node);
      case FusionRole::kNone:
        CloseWrites();
        return AddKernelStep(node);
    }
  }

  void AddKernelStep(const Node& node) {
    Step step{.node = &node, .is_settled = IsSettled(node)};
    for (Output input : node.inputs) {
      Close(input.node->index);
      step.inputs.push_back(SlotOf(input));
    }
    for (int i = 0; i < node.outputs.size(); ++i)
      step.outputs.push_back(SlotOf({&NodeAt(node.index), i}));
    plan_.steps.push_back(std::move(step));
  }

  // Whether its value is ready only after the last tile.
  bool IsLate(int member) const {
    const FusionRole& role = items_[items_[member].maker].role;
    return role.kind == FusionRole::kJoins || role.work.kind == FusedWork::kColumnReduction;
  }

  // Whether a node can take an operand of an open group tile by tile.
  bool CanReadInTiles(const Node& node, int index) {
    const FusionRole& role = items_[node.index].role;
    const Output operand = role.operands[index];
    if (IsLate(operand.node->index)) return false;
    if (role.rows > 0 || role.kind == FusionRole::kJoins) return true;
    if (!role.bands.empty() && role.bands[index]) return false;
    const Shape &from = operand.info().shape, &to = node.outputs[0].shape;
    const int64_t size = from.num_elements();
    if (size == to.num_elements()) return true;
    return size == GroupOf(operand)->rows && CanTile(size, to.num_elements() / size) &&
           Spread::Of(from, to).is_along_rows();
  }

  void AddComputation(const Node& node) {
    const FusionRole& role = items_[node.index].role;
    if (role.may_fail) {
      CloseWrites();
      may_fail_.push_back(node.index);
    }
    for (int i = 0; i < role.operands.size(); ++i) {
      if (GroupOf(role.operands[i]) && !CanReadInTiles(node, i))
        Close(role.operands[i].node->index);
    }
    int64_t rows = role.rows;
    for (Output operand : role.operands) {
      const Group* group = GroupOf(operand);
      if (!group || group->rows == 0) continue;
      if (rows == 0) rows = group->rows;
      if (group->rows != rows) Close(operand.node->index);
    }
    Join(node, node.index);
  }

  // The place among the waiting writes of the one to this node's variable.
  auto FindWrite(const Node& node) {
    return std::ranges::find(waiting_writes_, node.inputs[0],
                             [&](int write) { return NodeAt(write).inputs[0]; });
  }

  void AddRead(const Node& node) {
    if (!waiting_writes_.empty()) distinct_variables_.insert(SlotOf(node.inputs[0]));
    const auto write = FindWrite(node);
    write == waiting_writes_.end() ? AddKernelStep(node) : Join(node, *write);
  }

  void AddWrite(const Node& node) {
    if (const auto earlier = FindWrite(node); earlier != waiting_writes_.end()) Close(*earlier);
    if (waiting_writes_.size() == kMostWaitingWrites) Close(waiting_writes_[0]);
    if (!GroupOf(node.inputs[1]) || IsLate(node.inputs[1].node->index)) {
      CloseWrites();
      return AddKernelStep(node);
    }
    Join(node, node.index);
    waiting_writes_.push_back(node.index);
    distinct_variables_.insert(SlotOf(node.inputs[0]));
  }

  void CloseWrites() {
    while (!waiting_writes_.empty()) Close(waiting_writes_[0]);
  }

  void Merge(int from, int into) {
    if (from == into) return;
    if (items_[from].group.members.size() > items_[into].group.members.size())
      std::swap(from, into);
    const Group merged = std::exchange(items_[from].group, {});
    Group& group = items_[into].group;
    for (int member : merged.members) {
      items_[member].leader = into;
      group.members.push_back(member);
    }
    group.rows = std::max(group.rows, merged.rows);
    group.awaited_uses += merged.awaited_uses;
  }

  void Join(const Node& node, int maker) {
    Item& item = items_[node.index];
    item.leader = node.index;
    item.maker = maker;
    const bool is_late = IsLate(node.index);
    item.group = {{node.index}, item.role.rows, is_late ? 0 : item.uses};
    Merge(items_[maker].leader, item.leader);
    for (Output operand : item.role.operands) {
      if (!GroupOf(operand)) continue;
      --ItemOf(operand).uses;
      GroupOf(operand)->awaited_uses -= !IsLate(operand.node->index);
      Merge(ItemOf(operand).leader, item.leader);
    }
    // Waiting would keep the operands alive, and let them leave the cache.
    if (is_late && items_[item.leader].group.awaited_uses == 0) Close(node.index);
  }

  // Makes a step of the open group that has this node, if there is one.
  void Close(int index) {
    const int leader = items_[index].leader;
    if (leader < 0) return;
    Group group = std::exchange(items_[leader].group, {});
    std::ranges::sort(group.members);
    std::erase_if(waiting_writes_, [&](int write) { return items_[write].leader == leader; });
    // The views and reads that are needed outside run after the program.
    std::vector<int> makers, followers;
    for (int i = group.members.size() - 1; i >= 0; --i) {
      const int member = group.members[i];
      const Item& item = items_[member];
      if (item.maker == member) {
        makers.push_back(member);
      } else if (item.uses > 0) {
        followers.push_back(member);
        for (Output source : item.role.operands) ++ItemOf(source).uses;
      }
    }
    std::ranges::reverse(makers);
    if (makers.size() == 1 && items_[makers[0]].role.rows > 0) {
      followers.push_back(makers[0]);
    } else {
      AddFusedStep(makers, group.rows);
    }
    for (int member : group.members) items_[member].leader = -1;
    for (int i = followers.size() - 1; i >= 0; --i) AddKernelStep(NodeAt(followers[i]));
  }

  void AddFusedStep(std::span<const int> makers, int64_t rows) {
    FusedStepBuilder builder;
    const int leader = items_[makers[0]].leader;
    for (int member : makers) {
      Item& item = items_[member];
      Node& node = NodeAt(member);
      SmallVector<FusedOperand, 3> operands;
      for (Output operand : item.role.operands) {
        const bool is_member = ItemOf(operand).leader == leader;
        operands.push_back(
            {is_member ? items_[ItemOf(operand).maker].value : builder.Input(SlotOf(operand)),
             &operand.info()});
      }
      if (const Tensor& parameter = item.role.parameter) {
        item.parameter_type = {parameter.dtype(), {}};
        operands.push_back(
            {builder.Input(AddSlot(item.parameter_type, &parameter)), &item.parameter_type});
      }
      item.value = item.role.kind == FusionRole::kWritesVariable
                       ? builder.AddWrite(node, item.role, SlotOf(node.inputs[0]), operands[0])
                       : builder.Add(node, item.role, operands);
      if (item.uses > 0) builder.Output(item.value, SlotOf({&node, 0}));
    }
    plan_.steps.push_back(builder.Finish(rows));
  }

  Plan& plan_;
  const Function& function_;
  std::vector<Item> items_;
  // In program order, and each to another variable.
  std::vector<int> waiting_writes_;
  // The fused nodes since the last side effect that some data would make throw.
  std::vector<int> may_fail_;
  std::set<int> distinct_variables_;
};

}  // namespace

void ScheduleSteps(Plan& plan) { Scheduler(plan).Run(); }

}  // namespace rillflow
