#include "tensorflow/core/compiler/variable_updates.h"

#include <algorithm>

#include "tensorflow/core/framework/variable.h"

namespace rillflow {
namespace {

struct Target {
  Variable* variable;
  // The program's inputs that are to read the old value, and its output for the new one.
  SmallVector<int, 4> readers;
  int writer;
};

void LockAndRun(const FusedProgram& program, std::span<const Target> targets, void** addresses) {
  if (targets.empty()) return program.Run(addresses);
  targets[0].variable->Rewrite([&](const Tensor& from, const Tensor& to) {
    for (int reader : targets[0].readers) addresses[reader] = from.mutable_data();
    addresses[targets[0].writer] = to.mutable_data();
    LockAndRun(program, targets.subspan(1), addresses);
  });
}

}  // namespace

bool VariablesFit(const Plan& plan, TensorPointers inputs) {
  SmallVector<const Variable*, 64> variables;
  for (int input : plan.distinct_variables) {
    const auto* variable = dynamic_cast<const Variable*>(inputs[input]->object_or_null());
    if (!variable || !variable->is_initialized()) return false;
    const TensorType& expected = plan.function->inputs()[input].info().contents[0];
    if (expected.shape.is_fully_defined() && variable->type() != expected) return false;
    variables.push_back(variable);
  }
  std::ranges::sort(variables);
  return std::ranges::adjacent_find(variables) == variables.end();
}

void RunUpdates(const Step& step, std::span<Tensor> slots, void** addresses) {
  SmallVector<Target, 4> targets;
  int writer = step.inputs.size() + step.outputs.size();
  for (const Update& update : step.updates) {
    Target target{
        &Variable::From(slots[step.inputs[update.variable]]), {update.variable}, writer++};
    // A read that is still the variable's value gives way to it, or the write would have to copy.
    const void* const current =
        update.last_reads.empty() ? nullptr : target.variable->Read().data();
    for (int input : update.last_reads) {
      if (addresses[input] != current) continue;
      slots[step.inputs[input]] = Tensor();
      target.readers.push_back(input);
    }
    targets.push_back(std::move(target));
  }
  // Every thread takes the locks in the same order.
  std::ranges::sort(targets, {}, &Target::variable);
  LockAndRun(*step.program, targets, addresses);
}

}  // namespace rillflow
