// The ops that run a Python function.
#include "tensorflow/core/ops/callbacks/callback.h"

namespace rillflow {
namespace {

void UnknownShapes(ShapeContext&) {}

void CallCpu(KernelContext& context) {
  const std::string& token = context.attr("token").as_string();
  Callback* callback = FindCallback(context);
  if (!callback) {
    Throw(Code::kNotFound, "the Python function '", token,
          "' exists only in the process that made this graph");
  }
  std::vector<Tensor> inputs;
  for (int i = 0; i < context.num_inputs(); ++i) inputs.push_back(context.input(i));
  std::vector<Tensor> results = callback->Call(inputs);
  RF_REQUIRE(results.size() == context.num_outputs(), "'", token, "' returned ", results.size(),
             " values, but Tout has ", context.num_outputs());
  for (int i = 0; i < results.size(); ++i) {
    RF_REQUIRE(results[i].dtype() == context.output_dtype(i), "value ", i, " that '", token,
               "' returned is ", results[i].dtype(), ", but Tout says ", context.output_dtype(i));
    context.set_output(i, std::move(results[i]));
  }
}

OpDef& CallbackOp(std::string_view signature) {
  return Op(signature).Traits(kDoesIo | kMayBlock).Shape(UnknownShapes).Cpu(CallCpu);
}

RF_OP_FAMILY(Callbacks) {
  // Its gradient comes with each use, as an override.
  CallbackOp(
      "EagerPyFunc(input: *Tin; token: string, Tout: list(type), is_async: bool = false) "
      "-> output: *Tout")
      .Traits(kStateful);
  CallbackOp("PyFunc(input: *Tin; token: string, Tout: list(type)) -> output: *Tout")
      .Traits(kStateful)
      .NoGrad();
  CallbackOp("PyFuncStateless(input: *Tin; token: string, Tout: list(type)) -> output: *Tout")
      .Traits(kOnlyReads)
      .NoGrad();
}

}  // namespace
}  // namespace rillflow
