#include "tensorflow/core/runtime/forward_accumulator.h"

#include <algorithm>

#include "tensorflow/core/runtime/tape.h"

namespace rillflow {
namespace {

// Whether the Jacobian for each input with a tangent is real and diagonal, and so its own
// transpose.
bool IsSymmetric(const RecordedOp& recorded, ValueSpan tangents) {
  if (!recorded.op->has(kElementwise) || recorded.attrs.Find(kGradientAttr)) return false;
  const RecordedValue& output = recorded.outputs[0];
  if (!kFloating.contains(output.dtype)) return false;
  for (int i = 0; i < tangents.size(); ++i) {
    const RecordedValue& input = recorded.inputs[i];
    const bool has_same_shape =
        tangents.size() == 1 || (input.shape == output.shape && input.shape.is_fully_defined());
    if (tangents[i] && !(input.dtype == output.dtype && has_same_shape)) return false;
  }
  return true;
}

std::vector<Gradient> InputGradients(const RecordedOp& recorded, std::span<const Gradient> upstream,
                                     std::span<const bool> needed) {
  std::vector<Gradient> results(needed.size());
  GradContext context(recorded, upstream, needed, results);
  ComputeGradient(context);
  return results;
}

Gradient ApplyGradient(const RecordedOp& recorded, ValueSpan tangents) {
  std::vector<Gradient> terms;
  for (int i = 0; i < tangents.size(); ++i) {
    if (!tangents[i]) continue;
    SmallVector<bool, 8> needed(tangents.size(), false);
    needed[i] = true;
    const Gradient upstream[] = {tangents[i]};
    if (Gradient term = InputGradients(recorded, upstream, needed)[i]) terms.push_back(term);
  }
  return terms.empty() ? Gradient() : AddGradients(terms);
}

// A gradient is linear in its upstream gradient, so differentiating it there transposes it.
std::vector<Gradient> TransposeGradient(const RecordedOp& recorded, ValueSpan outputs,
                                        ValueSpan tangents) {
  const auto tape = MakeRef<Tape>();
  Values sources;
  std::vector<Gradient> upstream;
  for (const Value& output : outputs) {
    const bool is_variant = output.dtype() == DType::kVariant;
    const bool has_tangent = is_variant || kInexact.contains(output.dtype());
    sources.push_back(!has_tangent ? Int(0) : is_variant ? ZerosLike(output) : OnesLike(output));
    upstream.push_back(has_tangent ? sources.back() : Value());
    tape->Watch(sources.back());
  }
  SmallVector<bool, 8> needed;
  for (const Value& tangent : tangents) needed.push_back(static_cast<bool>(tangent));
  std::vector<Gradient> gradients, seeds;
  {
    Recorders recorders = ThreadState::Get().recorders;
    recorders.push_back(tape);
    const RecorderScope scope(std::move(recorders));
    gradients = InputGradients(recorded, upstream, needed);
  }
  Values targets;
  for (int i = 0; i < tangents.size(); ++i) {
    const Gradient& gradient = gradients[i];
    if (!tangents[i] || !gradient) continue;
    targets.push_back(gradient.values);
    seeds.push_back(gradient.is_sparse() ? Call("GatherV2", {tangents[i], gradient.indices, Int(0)})
                                         : tangents[i]);
  }
  return tape->Differentiate(targets, seeds, sources);
}

// The thread's recorders, less `accumulator` and the accumulators inside it.
Recorders RecordersOutside(const ForwardAccumulator* accumulator) {
  Recorders outside;
  bool is_inside = false;
  for (const Ref<Recorder>& recorder : ThreadState::Get().recorders) {
    is_inside |= recorder.get() == accumulator;
    if (!is_inside || !dynamic_cast<ForwardAccumulator*>(recorder.get()))
      outside.push_back(recorder);
  }
  return outside;
}

}  // namespace

void ForwardAccumulator::Watch(const Value& primal, Value tangent) {
  tangents_[primal.id()] = std::move(tangent);
  if (!primal.is_ready() || !primal.tensor().buffer()) return;
  Owner& owner = owners_[primal.tensor().buffer().get()];
  owner.buffer = primal.tensor().buffer();
  owner.values.push_back(primal.id());
}

Value ForwardAccumulator::Tangent(const Value& value) const {
  const auto found = tangents_.find(value.id());
  return found == tangents_.end() ? Value() : found->second;
}

bool ForwardAccumulator::Wants(ValueSpan inputs) {
  return std::ranges::any_of(inputs, [&](const Value& x) { return tangents_.contains(x.id()); });
}

void ForwardAccumulator::Record(const OpDef& op, const Attrs& attrs, ValueSpan inputs,
                                ValueSpan outputs) {
  const auto has_tangent = [](const Value& y) { return kDifferentiable.contains(y.dtype()); };
  if (std::ranges::none_of(outputs, has_tangent)) return;
  if (owners_.size() >= next_sweep_) DropTangentsOfDeadValues();
  Values tangents;
  for (const Value& input : inputs) tangents.push_back(Tangent(input));
  const RecorderScope scope(RecordersOutside(this));
  const RecordedOp recorded(op, attrs, inputs, outputs);
  try {
    const std::vector<Gradient> results = IsSymmetric(recorded, tangents)
                                              ? std::vector{ApplyGradient(recorded, tangents)}
                                              : TransposeGradient(recorded, outputs, tangents);
    for (int i = 0; i < outputs.size(); ++i) {
      if (results[i]) Watch(outputs[i], Densify(results[i]));
    }
  } catch (Error& error) {
    error.Append(StrCat("\n  in the forward-mode derivative of ", op.name));
    throw;
  }
}

void ForwardAccumulator::DropTangentsOfDeadValues() {
  std::erase_if(owners_, [&](const auto& entry) {
    const Owner& owner = entry.second;
    if (!owner.buffer->HasOneReference()) return false;
    for (ValueId id : owner.values) tangents_.erase(id);
    return true;
  });
  next_sweep_ = 2 * owners_.size() + 4;
}

}  // namespace rillflow
