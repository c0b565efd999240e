#include "tensorflow/core/formats/graphs/saved_gradients.h"

#include <numeric>

namespace rillflow {

void SavedGradient::Compute(GradContext& context) {
  if (!function) Throw(Mistake::kLookup, "the saved custom gradient is unusable: ", obstacle);
  RF_REQUIRE(parts.size() == context.num_inputs() &&
                 std::reduce(parts.begin(), parts.end(), size_t{0}) == function->outputs().size(),
             "the results of '", function->name(), "' are not gradients for ", context.num_inputs(),
             " inputs");
  Values inputs;
  for (int i = 0; i < context.num_outputs(); ++i) {
    inputs.push_back(context.raw_grad(i) ? context.grad(i) : ZerosLike(context.output(i)));
  }
  inputs.append(captures);
  const Values results = ApplyCall(function, inputs);
  for (int i = 0, next = 0; i < parts.size(); next += parts[i++]) {
    auto part = [&](int k) { return k < parts[i] ? results[next + k] : Value(); };
    context.set(i, {part(0), part(1), part(2)});
  }
}

Ref<SavedGradient> TraceGradient(const Ref<Tracer>& scope, Node& node) {
  const auto tracer = MakeRef<Tracer>(MakeRef<Graph>("internal_grad_fn"), scope);
  const TraceScope tracing(tracer);
  Values inputs, outputs, flat;
  std::vector<Gradient> upstream, results(node.inputs.size());
  for (Output input : node.inputs) inputs.push_back(Value(scope->graph(), input));
  for (int i = 0; i < node.outputs.size(); ++i) {
    outputs.push_back(Value(scope->graph(), {&node, i}));
    const ValueInfo& info = node.outputs[i];
    const bool is_variable = info.dtype == DType::kResource && info.contents.size() == 1;
    upstream.push_back(tracer->AddInput(is_variable ? info.contents[0] : TensorType(info),
                                        StrCat("result_grads_", i)));
  }
  const RecordedOp recorded(*node.op, node.attrs, inputs, outputs);
  const SmallVector<bool, 8> needed(inputs.size(), true);
  GradContext context(recorded, upstream, needed, results);
  ComputeGradient(context);
  const auto gradient = MakeRef<SavedGradient>();
  for (const Gradient& result : results) {
    gradient->parts.push_back(result ? 1 : 0);
    if (result) flat.push_back(Call("Identity", {Densify(result)}));
  }
  gradient->function = tracer->Finish(tracer->graph()->name(), flat);
  for (const Capture& capture : tracer->captures()) gradient->captures.push_back(capture.outer);
  return gradient;
}

Values ApplyCall(const Ref<Function>& function, ValueSpan inputs, std::string_view name) {
  std::vector<DType> dtypes;
  for (Output output : function->outputs()) dtypes.push_back(output.info().dtype);
  return Apply(GetOp(function->is_stateful() ? "StatefulPartitionedCall" : "PartitionedCall"),
               inputs, {{"Tout", AttrValue::ListOf(dtypes)}, {"f", function}}, name);
}

}  // namespace rillflow
