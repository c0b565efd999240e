#include "tensorflow/core/runtime/executor.h"

#include "tensorflow/core/runtime/apply.h"
#include "tensorflow/core/runtime/tracer.h"

namespace rillflow {
namespace {

auto* function_runner = &InterpretFunction;

}  // namespace

void RunFunction(const Function& function, TensorPointers inputs, std::span<Tensor> outputs) {
  RF_REQUIRE(
      inputs.size() == function.inputs().size() && outputs.size() == function.outputs().size(),
      "the function '", function.name(), "' has ", function.inputs().size(), " inputs and ",
      function.outputs().size(), " outputs, not ", inputs.size(), " and ", outputs.size());
  function_runner(function, inputs, outputs);
}

void InterpretFunction(const Function& function, TensorPointers inputs, std::span<Tensor> outputs) {
  const TraceScope eagerly(nullptr);
  Device*& scope = ThreadState::Get().device;
  const ScopedAssignment<Device*> on_host(
      scope, scope && scope->uses_host_memory() ? scope : &HostDevice());
  Values arguments;
  for (const Tensor* input : inputs) arguments.push_back(Value(*input));
  const Values results = Replay(function, arguments);
  for (int i = 0; i < results.size(); ++i) outputs[i] = TensorOn(HostDevice(), results[i]);
}

bool SetFunctionRunner(void (*run)(const Function&, TensorPointers, std::span<Tensor>)) {
  function_runner = run;
  return true;
}

}  // namespace rillflow
