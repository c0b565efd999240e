#include "tensorflow/core/ops/functional/subgraphs.h"

#include <algorithm>

namespace rillflow {
namespace {

std::string OpName(std::string_view name, const Functions& functions) {
  const bool is_stateful =
      std::ranges::any_of(functions, [](const Ref<Function>& f) { return f->is_stateful(); });
  return StrCat(is_stateful ? "" : "Stateless", name);
}

std::vector<Output> Imported(Tracer& tracer, ValueSpan values) {
  std::vector<Output> outputs;
  for (const Value& value : values) outputs.push_back(tracer.Import(value).output());
  return outputs;
}

}  // namespace

Functions FunctionsOf(const Attrs& attrs) {
  Functions functions;
  for (const auto& [name, value] : attrs) {
    for (const AttrValue& item :
         value.kind() == AttrKind::kList ? value.as_list() : std::span(&value, 1)) {
      if (item.kind() != AttrKind::kFunction) break;
      functions.push_back(item.as_function());
    }
  }
  return functions;
}

std::vector<ValueInfo> InfosOf(std::span<const Output> outputs) {
  std::vector<ValueInfo> infos;
  for (Output output : outputs) infos.push_back(output.info());
  return infos;
}

void Refine(const Value& value, const ValueInfo& known) {
  if (!value.is_symbolic()) return;
  ValueInfo& info = value.output().node->outputs[value.output().index];
  if (Compatible(info.shape, known.shape)) info.shape = MergeShapes(info.shape, known.shape);
  if (info.contents.empty()) info.contents = known.contents;
}

Ref<Function> TraceFunction(std::string name, std::span<const ValueInfo> inputs, Body body) {
  const Ref<Tracer> tracer = Tracer::Nested(name);
  const TraceScope scope(tracer);
  for (const ValueInfo& info : inputs) tracer->AddInput(info);
  return tracer->Finish(std::move(name), body(tracer->inputs()));
}

AttrValue ResultTypes(const Function& function) {
  SmallVector<AttrValue, 8> dtypes;
  for (Output output : function.outputs()) dtypes.push_back(output.info().dtype);
  return AttrValue::List(dtypes);
}

void SetBranches(Attrs& attrs, bool is_case, const Functions& branches) {
  attrs.Set("Tout", ResultTypes(*branches[0]));
  if (is_case) {
    attrs.Set("branches", AttrValue::ListOf(branches));
  } else {
    attrs.Set("then_branch", branches[0]).Set("else_branch", branches[1]);
  }
}

const OpDef& CallOpFor(const Function& function) {
  static const OpDef& stateful = GetOp("StatefulPartitionedCall");
  static const OpDef& stateless = GetOp("PartitionedCall");
  return function.is_stateful() ? stateful : stateless;
}

Values CallFunction(const Ref<Function>& function, ValueSpan inputs) {
  return Apply(CallOpFor(*function), inputs, {{"Tout", ResultTypes(*function)}, {"f", function}});
}

Values AddBranches(const Value& selector, bool is_case, int count,
                   FunctionRef<Values(int)> branch) {
  std::vector<Ref<Tracer>> tracers;
  std::vector<std::vector<Output>> results;
  for (int i = 0; i < count; ++i) {
    Tracer& tracer = *tracers.emplace_back(Tracer::Nested(StrCat("branch_", i, "_gradient")));
    const TraceScope scope(tracers.back());
    results.push_back(Imported(tracer, branch(i)));
    // All branches take the same inputs, which the first collects.
    for (int k = 0; i > 0 && k < tracer.captures().size(); ++k) {
      tracers[0]->Import(tracer.captures()[k].outer);
    }
  }
  Values inputs;
  for (const Capture& capture : tracers[0]->captures()) inputs.push_back(capture.outer);
  Functions functions;
  for (int i = 0; i < count; ++i) {
    const Ref<Graph>& graph = tracers[i]->graph();
    functions.push_back(
        MakeRef<Function>(graph->name(), graph, Imported(*tracers[i], inputs), results[i]));
  }
  Attrs attrs;
  SetBranches(attrs, is_case, functions);
  inputs.insert(0, selector);
  return Apply(OpName(is_case ? "Case" : "If", functions), inputs, attrs);
}

// TensorFlow's gradient of a loaded loop expects a counter and a limit to come first.
Values AddCountedLoop(const Value& turns, ValueSpan initial, std::span<const ValueInfo> types,
                      Body body) {
  Values inputs = {Int(0), turns};
  inputs.append(initial);
  const Ref<Tracer> tracer = Tracer::Nested("while_body_gradient");
  Values results;
  {
    const TraceScope scope(tracer);
    const ValueInfo count(TensorType{DType::kInt32, {}});
    const Value counter = tracer->AddInput(count);
    results = {counter + 1, tracer->AddInput(count)};
    for (const ValueInfo& type : types) tracer->AddInput(type);
    for (const Value& next : body(std::span(tracer->inputs()).subspan(2))) {
      results.push_back(tracer->Import(next));
    }
  }
  for (const Capture& capture : tracer->captures()) {
    inputs.push_back(capture.outer);
    results.push_back(capture.inner);
  }
  const Ref<Function> step = tracer->Finish(tracer->graph()->name(), results);
  const std::vector<ValueInfo> infos = InfosOf(step->inputs());
  const Ref<Function> condition = TraceFunction("while_cond_gradient", infos, [](ValueSpan values) {
    return Apply("Less", {values[0], values[1]});
  });
  std::vector<AttrValue> shapes;
  for (const ValueInfo& info : infos) shapes.push_back(info.shape);
  const Values final =
      Apply(OpName("While", {step}), inputs,
            {{"cond", condition}, {"body", step}, {"output_shapes", AttrValue::List(shapes)}});
  return Values(std::span(final.data() + 2, initial.size()));
}

}  // namespace rillflow
