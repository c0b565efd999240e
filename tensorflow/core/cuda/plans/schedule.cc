// Making a plan. Elementwise ops of one shape wait in a group, until something else needs a result.
#include <algorithm>
#include <unordered_map>

#include "tensorflow/core/compiler/nodes.h"
#include "tensorflow/core/cuda/device/gpu.h"
#include "tensorflow/core/cuda/plans/plan.h"
#include "tensorflow/core/cuda/programs/launch.h"

namespace rillflow::cuda {
namespace {

// Of a launch's 512 words of arguments.
constexpr int kMostWords = 448;
// More would spill registers.
constexpr int kMostMembers = 64;

struct Member {
  const Node* node;
  // None for an op that only broadcasts.
  std::optional<Elementwise> op;
  SmallVector<Output, 3> operands;
};

struct Group {
  std::vector<Member> members;
  // No fewer than its launch can need.
  int words = 0;
};

std::optional<Member> AsMember(const Node& node) {
  if (node.outputs.size() != 1 || node.outputs[0].shape.num_elements() <= 0) return std::nullopt;
  SmallVector<const ValueInfo*, 3> infos;
  for (Output input : node.inputs) {
    if (!input.info().shape.is_fully_defined()) return std::nullopt;
    infos.push_back(&input.info());
  }
  if (const int source = BroadcastSource(*node.op); source >= 0) {
    const bool is_simple =
        kComputed.contains(node.outputs[0].dtype) && infos[1 - source]->constant();
    return is_simple ? std::optional(Member{&node, {}, {node.inputs[source]}}) : std::nullopt;
  }
  if (!node.op->find_loop) return std::nullopt;
  std::optional<Elementwise> op = Elementwise::Of(ShapeContext(*node.op, node.attrs, infos));
  if (!op) return std::nullopt;
  return Member{&node, std::move(op), SmallVector<Output, 3>(std::span(node.inputs))};
}

}  // namespace

class Scheduler {
 public:
  Scheduler(Plan& plan, Plan::Options options) : plan_(plan), options_(options) {}

  void Schedule(const Function& function) {
    for (Output input : function.inputs()) slots_[input.id()] = NewSlot();
    num_inputs_ = function.inputs().size();
    for (const Node* node : function.nodes()) {
      for (Output input : node->inputs) ++uses_[input.id()];
    }
    for (Output output : function.outputs()) ++uses_[output.id()];
    for (const Node* node : function.nodes()) Add(*node);
    for (Output output : function.outputs()) {
      Finish(output);
      plan_.outputs_.push_back(slots_.at(output.id()));
    }
    MarkExpiry();
  }

 private:
  int NewSlot(const Tensor& constant = {}) {
    const bool is_large = constant && !StaysOnHost(constant.dtype(), constant.shape());
    plan_.constants_.push_back(is_large ? Gpu::Current().Constant(constant) : constant);
    return plan_.constants_.size() - 1;
  }

  Step StepOf(const Node& node) {
    Step step{&node};
    for (Output input : node.inputs) step.inputs.push_back(slots_.at(input.id()));
    for (int i = 0; i < node.outputs.size(); ++i) {
      // The function may be given this value in place of computing it.
      const int slot = NewSlot();
      slots_.emplace(node.first_id + i, slot);
      step.outputs.push_back(slot);
    }
    return step;
  }

  void Add(const Node& node) {
    if (node.op->name == "Const") {
      slots_[node.first_id] = NewSlot(node.attrs.Find("value")->as_tensor());
    } else if (std::optional<Member> member = options_.fuses ? AsMember(node) : std::nullopt) {
      Defer(std::move(*member));
    } else {
      for (Output input : node.inputs) Finish(input);
      plan_.steps_.push_back(StepOf(node));
      NoteHandles(node, plan_.steps_.back());
    }
  }

  // It joins those of its operands' groups that have its shape and leave room.
  void Defer(Member member) {
    const Shape& shape = member.node->outputs[0].shape;
    const auto group = std::make_shared<Group>();
    group->words = 2 + member.operands.size() * (1 + shape.rank());
    for (Output operand : member.operands) {
      const auto found = waiting_.find(operand.id());
      if (found == waiting_.end() || found->second == group) continue;
      const std::shared_ptr<Group> other = found->second;
      if (operand.info().shape != shape || group->words + other->words > kMostWords ||
          group->members.size() + other->members.size() >= kMostMembers) {
        Finish(operand);
        continue;
      }
      group->words += other->words;
      for (Member& earlier : other->members) Join(std::move(earlier), group);
    }
    Join(std::move(member), group);
  }

  void Join(Member member, const std::shared_ptr<Group>& group) {
    waiting_[member.node->first_id] = group;
    group->members.push_back(std::move(member));
  }

  // Makes a step of the group in which the value waits, if it does.
  void Finish(Output value) {
    const auto found = waiting_.find(value.id());
    if (found == waiting_.end()) return;
    const std::shared_ptr<Group> group = found->second;
    Step step{.fusion = std::make_unique<Fusion>()};
    Fusion& fusion = *step.fusion;
    std::unordered_map<ValueId, int> values, inner_uses;
    for (const Member& member : group->members) {
      waiting_.erase(member.node->first_id);
      SmallVector<int, 3> operands;
      for (Output operand : member.operands) {
        ++inner_uses[operand.id()];
        if (!values.contains(operand.id())) {
          values[operand.id()] = fusion.program.Input(operand.info().dtype);
          step.inputs.push_back(slots_.at(operand.id()));
        }
        operands.push_back(values[operand.id()]);
      }
      if (member.op && member.op->parameter) {
        operands.push_back(fusion.program.Input(member.op->parameter.dtype()));
        step.inputs.push_back(NewSlot(member.op->parameter));
      }
      values[member.node->first_id] =
          member.op ? member.op->AddTo(fusion.program, operands) : operands[0];
      fusion.members.push_back(StepOf(*member.node));
    }
    for (const Member& member : group->members) {
      const ValueId id = member.node->first_id;
      if (inner_uses[id] == uses_[id]) continue;
      makers_[slots_[id]] = {plan_.steps_.size(), step.outputs.size()};
      fusion.program.Output(values[id]);
      fusion.results.push_back(member.node->outputs[0]);
      fusion.destinations.push_back(-1);
      step.outputs.push_back(slots_[id]);
    }
    plan_.steps_.push_back(std::move(step));
  }

  // A fusion may write a variable's next value in place if no step uses the variable from there to
  // the assignment.
  void NoteHandles(const Node& node, const Step& step) {
    const int now = plan_.steps_.size() - 1;
    if (node.op->name == "AssignVariableOp" && options_.has_distinct_variables &&
        step.inputs[0] < num_inputs_ && makers_.contains(step.inputs[1])) {
      const auto [maker, result] = makers_.extract(step.inputs[1]).mapped();
      if (std::max(last_uses_[step.inputs[0]], last_uses_[kAnyVariable]) <= maker) {
        plan_.steps_[maker].fusion->destinations[result] = step.inputs[0];
      }
    }
    for (int i = 0; i < node.inputs.size(); ++i) {
      if (node.inputs[i].info().dtype != DType::kResource) continue;
      last_uses_[step.inputs[i] < num_inputs_ ? step.inputs[i] : kAnyVariable] = now;
    }
  }

  // Constants are not released, since a fusion's members may read those that it does not.
  void MarkExpiry() {
    std::vector<bool> is_read_later;
    for (const Tensor& constant : plan_.constants_) is_read_later.push_back(bool(constant));
    for (int slot : plan_.outputs_) is_read_later[slot] = true;
    for (auto step = plan_.steps_.rbegin(); step != plan_.steps_.rend(); ++step) {
      for (const std::vector<int>* slots : {&step->outputs, &step->inputs}) {
        for (int slot : *slots) {
          if (!is_read_later[slot]) step->expired.push_back(slot);
          is_read_later[slot] = true;
        }
      }
    }
  }

  static constexpr int kAnyVariable = -1;

  Plan& plan_;
  const Plan::Options options_;
  int num_inputs_ = 0;
  std::unordered_map<ValueId, int> slots_, uses_;
  std::unordered_map<ValueId, std::shared_ptr<Group>> waiting_;
  // By slot: which result of which fusion it is, and the last step that used it as a handle.
  std::unordered_map<int, std::pair<int, int>> makers_;
  std::unordered_map<int, int> last_uses_;
};

Plan::Plan(const Function& function, Options options) : gathers_inputs_(options.fuses) {
  Scheduler(*this, options).Schedule(function);
}

}  // namespace rillflow::cuda
