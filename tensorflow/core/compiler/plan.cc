#include "tensorflow/core/compiler/plan.h"

#include "tensorflow/core/compiler/rewriting.h"
#include "tensorflow/core/compiler/specialize.h"

namespace rillflow {
namespace {

std::string SlotName(const Plan& plan, int index) {
  const Tensor& constant = plan.slots[index].constant;
  if (!constant) return StrCat("%", index);
  const bool is_number = constant.rank() == 0 && kReal.contains(constant.dtype());
  return is_number ? StrCat(constant.DoubleAt(0)) : StrCat("const ", constant);
}

std::string Uses(const Plan& plan, std::span<const int> slots) {
  std::vector<std::string> names;
  for (int index : slots) names.push_back(SlotName(plan, index));
  return StrJoin(names);
}

std::string Definition(const Plan& plan, int index) {
  const Slot& slot = plan.slots[index];
  return StrCat("%", index, ": ", slot.dtype, slot.shape,
                slot.in_arena() ? StrCat(" @", slot.offset) : "");
}

// The functions of a branch or a loop, each compiled for the shapes that it declares.
void AppendCallees(const AttrValue& value, std::string& text) {
  if (value.kind() == AttrKind::kList) {
    for (const AttrValue& item : value.as_list()) AppendCallees(item, text);
  }
  if (value.kind() != AttrKind::kFunction) return;
  const Function& callee = *value.as_function();
  bool starts_line = true;
  for (char letter : ToString(Compile(callee, DeclaredInputShapes(callee)))) {
    if (std::exchange(starts_line, letter == '\n')) text += "    ";
    text += letter;
  }
}

}  // namespace

Plan Compile(const Function& function, std::span<const Shape> input_shapes) {
  Plan plan{RunRewrites(Specialize(function, input_shapes))};
  ScheduleSteps(plan);
  PlanMemory(plan);
  return plan;
}

std::string ToString(const Plan& plan) {
  std::vector<std::string> inputs;
  for (int i = 0; i < plan.function->inputs().size(); ++i) inputs.push_back(Definition(plan, i));
  std::string text = StrCat("plan ", plan.function->name(), "(", StrJoin(inputs), "), arena of ",
                            plan.arena_bytes, " bytes\n");
  for (const Step& step : plan.steps) {
    std::vector<std::string> outputs;
    for (int index : step.outputs) outputs.push_back(Definition(plan, index));
    text += StrCat("  ", StrJoin(outputs), outputs.empty() ? "" : " = ",
                   step.node ? std::string(step.node->op->name)
                             : StrCat("fused{", step.program->Describe(), "}"),
                   "(", Uses(plan, step.inputs), ")\n");
    if (!step.node) continue;
    for (const Attr& attr : step.node->attrs) AppendCallees(attr.value, text);
  }
  return StrCat(text, "  return ", Uses(plan, plan.outputs), "\n");
}

}  // namespace rillflow
