// Calling a function.
#include "tensorflow/core/ops/functional/callee.h"
#include "tensorflow/core/ops/functional/twin.h"

namespace rillflow {
namespace {

void CallShape(ShapeContext& context) {
  const Ref<Function> function = context.attr("f").as_function();
  CheckArguments(context, 0, *function);
  CheckResults(context, *function);
  if (!context.is_tracing()) return;
  for (int i = 0; i < context.num_outputs(); ++i) {
    const ValueInfo& result = function->outputs()[i].info();
    context.set_output_shape(i, result.shape);
    context.set_output_contents(i, result.contents);
  }
}

void CallCpu(KernelContext& context) { RunCallee(context, 0, *context.attr("f").as_function()); }

RF_OP_FAMILY(Calls) {
  for (const char* name : {"PartitionedCall", "StatefulPartitionedCall"}) {
    DifferentiateByTwin(
        Op(StrCat(name,
                  "(args: *Tin; Tout: list(type), f: func, config: string = '', "
                  "config_proto: string = '', executor_type: string = '') -> output: *Tout"))
            .Traits(kMayBlock)
            .Shape(CallShape)
            .Cpu(CallCpu),
        MakeCallTwin);
  }
}

}  // namespace
}  // namespace rillflow
