#include "tensorflow/core/compiler/fused_step.h"

namespace rillflow {

// Until the inputs are counted, each goes by the complement of its number.
int FusedStepBuilder::Input(int slot) {
  const auto [entry, is_new] = input_of_slot_.try_emplace(slot, step_.inputs.size());
  if (is_new) step_.inputs.push_back(slot);
  return ~entry->second;
}

int FusedStepBuilder::Push(FusedOp op) {
  ops_.push_back(std::move(op));
  return ops_.size() - 1;
}

int FusedStepBuilder::Add(const Node& node, const FusionRole& role,
                          std::span<const FusedOperand> operands) {
  if (role.kind == FusionRole::kJoins) {
    for (int i = 0; i < operands.size(); ++i) {
      Push({role.work, &node, {operands[i]}, operands[i].type, role.bands[i]});
    }
    return ops_.size() - operands.size();
  }
  FusedOp op{role.work, &node, {}, &node.outputs[0]};
  for (int i = 0; i < operands.size(); ++i) {
    if (i >= 2 && node.op->name == "AddN") op.operands = {{Push(op), op.type}};
    op.operands.push_back(operands[i]);
    if (i < role.bands.size()) op.operands.back().band = role.bands[i];
  }
  return Push(std::move(op));
}

int FusedStepBuilder::AddWrite(const Node& node, const FusionRole& role, int variable_slot,
                               FusedOperand given) {
  const FusedOperand old_value{Input(variable_slot), given.type};
  step_.updates.push_back({.variable = ~old_value.value});
  FusedOp op{role.work, &node, {given}, given.type};
  if (role.reads_old_value) op.operands = {old_value, given};
  return new_values_.emplace_back(Push(std::move(op)));
}

void FusedStepBuilder::Output(int value, int slot) {
  outputs_.push_back(value);
  step_.outputs.push_back(slot);
}

Step FusedStepBuilder::Finish(int64_t rows) {
  const int num_inputs = step_.inputs.size();
  for (FusedOp& op : ops_) {
    for (FusedOperand& operand : op.operands) {
      operand.value = operand.value < 0 ? ~operand.value : num_inputs + operand.value;
    }
  }
  outputs_.insert(outputs_.end(), new_values_.begin(), new_values_.end());
  for (int& output : outputs_) output += num_inputs;
  step_.program = std::make_unique<FusedProgram>(
      rows > 0 ? rows : ops_[0].type->shape.num_elements(), num_inputs, ops_, outputs_);
  return std::move(step_);
}

}  // namespace rillflow
