#include "tensorflow/core/ops/functional/batching.h"

#include "tensorflow/core/batching/vectorize.h"
#include "tensorflow/core/runtime/tracer.h"

namespace rillflow {
namespace {

// Which of a function's inputs or outputs are batched.
using Flags = std::vector<bool>;

Flags BatchedInputs(const BatchContext& context, int first) {
  Flags flags;
  for (int i = first; i < context.num_inputs(); ++i) flags.push_back(context.is_batched(i));
  return flags;
}

// The vectorized function, which takes the batch size last, and returns it if it is a loop's body.
// The outputs that `outputs` flags are batched, and any others that turn out to be are flagged.
Ref<Function> Retrace(const BatchContext& context, const Ref<Function>& function, Flags inputs,
                      Flags& outputs, bool is_body = false) {
  const auto tracer = MakeRef<Tracer>(MakeRef<Graph>(function->name()));
  const TraceScope scope(tracer);
  BatchValues arguments;
  for (int i = 0; i < inputs.size(); ++i) {
    const ValueInfo& info = function->inputs()[i].info();
    const ValueInfo stacked({info.dtype, BatchShape(info.shape, context.batch_size())});
    arguments.push_back({tracer->AddInput(inputs[i] ? stacked : info), inputs[i]});
  }
  if (MustLoop(*function, arguments)) context.Decline();
  ValueInfo size({DType::kInt64, Shape()});
  if (const Tensor* known = context.batch_size().constant()) size.value = *known;
  const Value batch_size = tracer->AddInput(size, "batch_size");
  Values results;
  for (int i = 0; const BatchValue& result : Vectorize(function, arguments, batch_size)) {
    if (result.is_batched) outputs[i] = true;
    results.push_back(outputs[i++] ? Stacked(result, batch_size) : result.value);
  }
  if (is_body) results.push_back(batch_size);
  return tracer->Finish(function->name(), results);
}

std::vector<Shape> OutputShapes(const BatchContext& context, const Flags& outputs) {
  std::vector<Shape> shapes;
  for (int i = 0; i < outputs.size(); ++i) {
    const Shape& shape = context.output_shape(i);
    shapes.push_back(outputs[i] ? BatchShape(shape, context.batch_size()) : shape);
  }
  return shapes;
}

void Finish(BatchContext& context, Values inputs, const Attrs& attrs, const Flags& outputs) {
  inputs.push_back(context.batch_size());
  const Values results = Apply(context.op(), inputs, attrs);
  for (int i = 0; i < outputs.size(); ++i) context.AddOutput(results[i], outputs[i]);
}

}  // namespace

void BatchBranches(BatchContext& context) {
  if (context.is_batched(0)) context.Decline();
  const Flags inputs = BatchedInputs(context, 1);
  Flags outputs(context.attr("Tout").as_list().size()), before;
  const auto retrace = [&](const AttrValue& branch) {
    return Retrace(context, branch.as_function(), inputs, outputs);
  };
  Attrs attrs{{"Tout", context.attr("Tout")}};
  do {
    before = outputs;
    if (const AttrValue* given = context.attrs().Find("branches")) {
      std::vector<AttrValue> branches;
      for (const AttrValue& branch : given->as_list()) branches.push_back(retrace(branch));
      attrs.Set("branches", AttrValue::List(branches));
    } else {
      for (const char* name : {"then_branch", "else_branch"}) {
        attrs.Set(name, retrace(context.attr(name)));
      }
    }
  } while (outputs != before);
  attrs.Set("output_shapes", AttrValue::ListOf(OutputShapes(context, outputs)));
  Finish(context, context.inputs(), attrs, outputs);
}

void BatchWhile(BatchContext& context) {
  // A variable that one turn makes batched may do so to others in the next.
  Flags variables = BatchedInputs(context, 0), before;
  Ref<Function> body;
  do {
    before = variables;
    body =
        Retrace(context, context.attr("body").as_function(), before, variables, /*is_body=*/true);
  } while (variables != before);
  Flags verdict(1);
  const Ref<Function> cond =
      Retrace(context, context.attr("cond").as_function(), variables, verdict);
  if (verdict[0]) context.Decline();
  Values inputs;
  for (int i = 0; i < variables.size(); ++i) {
    inputs.push_back(variables[i] ? context.stacked(i) : context.input(i));
  }
  std::vector<Shape> shapes = OutputShapes(context, variables);
  shapes.emplace_back();
  Finish(context, inputs,
         {{"cond", cond},
          {"body", body},
          {"output_shapes", AttrValue::ListOf(shapes)},
          {"parallel_iterations", context.attr("parallel_iterations")}},
         variables);
}

}  // namespace rillflow
