#include "tensorflow/core/ops/functional/twin.h"

#include <algorithm>

namespace rillflow {
namespace {

constexpr std::string_view kTwinAttr = "_twin";

const Twin* TwinOf(const Attrs& attrs) {
  const AttrValue* attr = attrs.Find(kTwinAttr);
  const Twin* twin = attr ? &static_cast<const Twin&>(attr->as_object()) : nullptr;
  return twin && twin->functions == FunctionsOf(attrs) ? twin : nullptr;
}

bool Covers(const Twin* twin, const Mask& wanted) {
  return twin && std::ranges::equal(wanted, twin->watched, std::less_equal<bool>());
}

Mask WatchedAmong(ValueSpan inputs) {
  Mask watched;
  for (const Value& input : inputs) {
    auto wants = [&](const Ref<Recorder>& recorder) { return recorder->Wants({&input, 1}); };
    watched.push_back(std::ranges::any_of(ThreadState::Get().recorders, wants));
  }
  return watched;
}

void TurnIntoTwin(TwinMaker make, Attrs& attrs, Values& inputs, Mask watched) {
  const Ref<Twin> twin = make(attrs, inputs, watched);
  watched.resize(inputs.size());
  twin->watched = std::move(watched);
  // The types of the inputs follow from them, and may have been given for fewer.
  attrs.Remove("T");
  twin->functions = FunctionsOf(attrs);
  attrs.Set(kTwinAttr, twin);
}

// Runs the shape function on what is known, so that nothing is built from an op that is wrong.
std::vector<ValueInfo> CheckedOutputs(const OpDef& op, const Attrs& attrs, ValueSpan inputs) {
  std::vector<ValueInfo> infos;
  std::vector<const ValueInfo*> pointers;
  infos.reserve(inputs.size());
  for (const Value& input : inputs) pointers.push_back(&infos.emplace_back(input.info()));
  return ShapeContext(op, attrs, pointers).Infer();
}

// The number of outputs, or zero if the op is wrong, which it will then report itself.
int CountOutputs(const ExpandContext& context) {
  try {
    return CheckedOutputs(context.op(), context.attrs(), context.inputs()).size();
  } catch (const Error&) {
    return 0;
  }
}

void ApplyTwin(ExpandContext& context, TwinMaker make) {
  Mask watched = WatchedAmong(context.inputs());
  if (Covers(TwinOf(context.attrs()), watched)) return;
  const int count = CountOutputs(context);
  if (count == 0) return;
  Attrs attrs = context.attrs();
  Values inputs(context.inputs());
  TurnIntoTwin(make, attrs, inputs, std::move(watched));
  context.outputs() = Apply(context.op(), inputs, attrs);
  context.outputs().resize(count);
}

// Turns a node into a call of a twin. Its outputs stay what they were, and it still runs once.
void RewriteAsTwin(Node& node, Values inputs, const Mask& watched) {
  std::vector<ValueInfo> infos;
  for (Output input : node.inputs) infos.push_back(input.info());
  const Ref<Function> alone = TraceFunction(node.name, infos, [&](ValueSpan arguments) {
    return Apply(*node.op, arguments, Attrs(node.attrs).Remove(kGradientAttr));
  });
  Attrs attrs = {{"f", alone}};
  for (const auto& [name, value] : node.attrs) {
    if (name.starts_with('_')) attrs.Set(name, value);
  }
  TurnIntoTwin(MakeCallTwin, attrs, inputs, watched);
  const Ref<Function> forward = attrs.Find("f")->as_function();
  RF_REQUIRE(forward->outputs().size() <= kIdsOfFunctionalNode, "the gradient reads more than ",
             kIdsOfFunctionalNode, " intermediates");
  for (int i = node.outputs.size(); i < forward->outputs().size(); ++i) {
    node.outputs.push_back(forward->outputs()[i].info());
  }
  node.op = &CallOpFor(*forward);
  node.attrs = std::move(attrs);
}

// For a node that was added with no tape watching the needed inputs, as under tf.gradients.
void DifferentiateAfterwards(GradContext& context, const Mask& needed) {
  Values inputs, outputs;
  for (int i = 0; i < context.num_inputs(); ++i) inputs.push_back(context.input(i));
  Node& node = *context.output(0).output().node;
  Mask watched = WatchedAmong(inputs);
  for (int i = 0; i < needed.size(); ++i) watched[i] = watched[i] || needed[i];
  const bool is_rewritten = !Covers(TwinOf(node.attrs), watched);
  if (is_rewritten) RewriteAsTwin(node, inputs, watched);
  std::vector<Gradient> upstream(node.outputs.size()), results(inputs.size());
  for (int i = 0; i < node.outputs.size(); ++i) {
    outputs.push_back(Value(context.output(0).graph(), {&node, i}));
    if (i < context.num_outputs()) upstream[i] = context.raw_grad(i);
  }
  // Tapes that record this gradient must know the new outputs. One that has an older record of the
  // node shares the upstream gradients between the two.
  for (const Ref<Recorder>& recorder : Recorders(ThreadState::Get().recorders)) {
    if (recorder->Wants(inputs)) recorder->Record(*node.op, node.attrs, inputs, outputs);
  }
  const RecordedOp recorded(*node.op, node.attrs, inputs, outputs);
  SmallVector<bool, 8> flags;
  for (bool flag : needed) flags.push_back(flag);
  GradContext rewritten(recorded, upstream, flags, results);
  TwinOf(recorded.attrs)->Differentiate(rewritten, needed);
  for (int i = 0; i < results.size(); ++i) context.set(i, std::move(results[i]));
}

void TwinGradient(GradContext& context) {
  Mask needed;
  for (int i = 0; i < context.num_inputs(); ++i) needed.push_back(context.needs(i));
  const Twin* twin = TwinOf(context.attrs());
  if (!Covers(twin, needed)) {
    if (context.output(0).is_symbolic()) return DifferentiateAfterwards(context, needed);
    if (!twin) Throw(Code::kInternal, "the op ran without keeping what its gradient reads");
    // An input that was watched only after the op ran has no gradient through it.
    for (int i = 0; i < needed.size(); ++i) needed[i] = needed[i] && twin->watched[i];
  }
  twin->Differentiate(context, needed);
}

}  // namespace

void DifferentiateByTwin(OpDef& op, TwinMaker make) {
  op.WhenRecorded([make](ExpandContext& context) {
      ApplyTwin(context, make);
    }).Grad(TwinGradient, kSaveInputs | kSaveOutputs);
}

void PadOutputShapes(Attrs& attrs, int count) {
  const AttrValue* given = attrs.Find("output_shapes");
  if (!given || given->as_list().empty()) return;
  std::vector<AttrValue> shapes(given->as_list().begin(), given->as_list().end());
  shapes.resize(count, Shape());
  attrs.Set("output_shapes", AttrValue::List(shapes));
}

Mask PresenceOf(ValueSpan values) {
  Mask present;
  for (const Value& value : values) present.push_back(static_cast<bool>(value));
  return present;
}

}  // namespace rillflow
