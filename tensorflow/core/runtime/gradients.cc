#include "tensorflow/core/runtime/gradients.h"

#include <algorithm>

#include "tensorflow/core/runtime/custom_devices.h"
#include "tensorflow/core/runtime/op_log.h"
#include "tensorflow/core/runtime/tape.h"

namespace rillflow {
namespace {

// Symbolic values and handles hold no data of their own, so they are always kept.
template <typename Records>
void Remember(ValueSpan values, uint32_t saved, Records& records) {
  for (int i = 0; const Value& value : values) {
    const bool keep =
        saved & Saved::Bit(i++) || !value.is_ready() || kObjects.contains(value.dtype());
    records.push_back({value.id(), value.dtype(), value.shape(), keep ? value : Value()});
  }
}

const Value& SavedValue(const RecordedValue& record, std::string_view what, int index) {
  if (!record.value) Throw(Code::kInternal, "the gradient reads ", what, " ", index, ", unsaved");
  return record.value;
}

Value ShapeOf(const RecordedValue& record, DType dtype) {
  return record.value ? ShapeOf(record.value, dtype) : Ints(record.shape.dims(), dtype);
}

// Runs the expansion again, under a tape of its own.
void DifferentiateExpansion(GradContext& context) {
  const auto tape = MakeRef<Tape>();
  Values inputs, outputs;
  {
    Recorders recorders = ThreadState::Get().recorders;
    recorders.push_back(tape);
    const RecorderScope scope(std::move(recorders));
    for (int i = 0; i < context.num_inputs(); ++i) {
      // A copy, since one value may be several of the inputs.
      inputs.push_back(context.needs(i) ? Call("Identity", {context.input(i)}) : context.input(i));
    }
    for (int i = 0; i < inputs.size(); ++i) {
      if (context.needs(i)) tape->Watch(inputs[i]);
    }
    outputs = Expand(context.op(), inputs, context.attrs());
  }
  Values targets;
  std::vector<Gradient> seeds;
  for (int i = 0; i < outputs.size(); ++i) {
    if (!context.raw_grad(i)) continue;
    targets.push_back(outputs[i]);
    seeds.push_back(context.raw_grad(i));
  }
  std::vector<Gradient> gradients = tape->Differentiate(targets, seeds, inputs);
  for (int i = 0; i < inputs.size(); ++i) context.set(i, std::move(gradients[i]));
}

}  // namespace

RecordedOp::RecordedOp(const OpDef& op, const Attrs& attrs, ValueSpan inputs, ValueSpan outputs)
    : op(&op), attrs(attrs) {
  const Saved saved = attrs.Find(kGradientAttr) ? kSaveInputs | kSaveOutputs : op.saved;
  Remember(inputs, saved.inputs, this->inputs);
  Remember(outputs, saved.outputs, this->outputs);
}
RecordedOp::RecordedOp(RecordedOp&&) noexcept = default;
RecordedOp& RecordedOp::operator=(RecordedOp&&) noexcept = default;
RecordedOp::~RecordedOp() = default;

GradContext::GradContext(const RecordedOp& recorded, std::span<const Gradient> upstream,
                         std::span<const bool> needed, std::span<Gradient> results)
    : OpContext(*recorded.op, recorded.attrs),
      recorded_(recorded),
      upstream_(upstream),
      needed_(needed),
      results_(results) {}

const Value& GradContext::input(int i) const { return SavedValue(recorded_.inputs[i], "input", i); }

const Value& GradContext::output(int i) const {
  return SavedValue(recorded_.outputs[i], "output", i);
}

Value GradContext::ShapeOfInput(int i, DType dtype) const {
  return ShapeOf(recorded_.inputs[i], dtype);
}

Value GradContext::ShapeOfOutput(int i, DType dtype) const {
  return ShapeOf(recorded_.outputs[i], dtype);
}

Value GradContext::grad(int i) const {
  if (upstream_[i]) return Densify(upstream_[i]);
  const RecordedValue& record = recorded_.outputs[i];
  if (kObjects.contains(record.dtype)) return ZerosLike(record.value);
  return Zeros(record.dtype, ShapeOf(record, DType::kInt64));
}

Value GradContext::Unbroadcast(int i, const Value& gradient) const {
  const Shape& narrow = input_shape(i);
  const Shape& wide = output_shape(0);
  // An axis of unknown size was not broadcast if every other input has size 1 there, or lacks it.
  auto others_are_one = [&](int from_end) {
    for (int other = 0; other < num_inputs(); ++other) {
      const Shape& shape = input_shape(other);
      if (other != i &&
          (!shape.has_rank() || (shape.rank() >= from_end && shape.dim(-from_end) != 1))) {
        return false;
      }
    }
    return true;
  };
  bool is_static = narrow.has_rank() && wide.has_rank();
  const int added = wide.rank() - narrow.rank();
  Dims leading, stretched;
  for (int axis = 0; is_static && axis < wide.rank(); ++axis) {
    if (axis < added) {
      leading.push_back(axis);
    } else if (narrow[axis - added] == 1) {
      if (wide[axis] != 1) stretched.push_back(axis);
    } else if (narrow[axis - added] == kUnknownDim) {
      is_static = op().has(kElementwise) && others_are_one(wide.rank() - axis);
    }
  }
  if (!is_static) {
    const Value shape = ShapeOfInput(i);
    const Value axes = Apply("BroadcastGradientArgs", {shape, ShapeOfOutput()})[0];
    return Reshape(Call("Sum", {gradient, axes}), shape);
  }
  if (stretched.empty()) return Sum(gradient, leading);
  if (leading.empty()) return Sum(gradient, stretched, /*keep_dims=*/true);
  leading.append(stretched);
  return Reshape(Sum(gradient, leading), ShapeOfInput(i, DType::kInt64));
}

void ComputeGradient(GradContext& context) {
  const OpDef& op = context.op();
  std::optional<LoggedOp> logged;
  if (IsLoggingOps()) logged.emplace(OpStage::kDifferentiated, op.name);
  if (const AttrValue* replacement = context.attrs().Find(kGradientAttr)) {
    dynamic_cast<GradientOverride&>(replacement->as_object()).Compute(context);
  } else if (op.gradient) {
    op.gradient(context);
  } else if (op.expansion) {
    DifferentiateExpansion(context);
  } else {
    Throw(Mistake::kLookup, "no gradient is defined for the op ", op.name,
          ". If none should flow through it, wrap its input in tf.stop_gradient");
  }
}

void ForwardGradients(GradContext& context) {
  for (int i = 0; i < context.num_outputs(); ++i) context.set(i, context.raw_grad(i));
}

Value Densify(const Gradient& gradient) {
  if (!gradient.is_sparse()) return gradient.values;
  if (!gradient.dense_shape) {
    Throw(Mistake::kValue, "IndexedSlices need a dense_shape to become a dense tensor");
  }
  const Value rows = Call("GatherV2", {gradient.dense_shape, Int(0), Int(0)});
  return Call("UnsortedSegmentSum", {gradient.values, gradient.indices, rows});
}

Gradient AddGradients(std::span<const Gradient> gradients) {
  const CustomScopeOf scope(gradients[0].values);
  if (gradients.size() == 1) return gradients[0];
  Values values;
  if (!std::ranges::all_of(gradients, &Gradient::is_sparse)) {
    for (const Gradient& gradient : gradients) values.push_back(Densify(gradient));
    return Call("AddN", values);
  }
  const bool is_narrow = std::ranges::all_of(gradients, [](const Gradient& gradient) {
    return gradient.indices.dtype() == DType::kInt32;
  });
  Values indices;
  for (const Gradient& gradient : gradients) {
    values.push_back(gradient.values);
    indices.push_back(Cast(gradient.indices, is_narrow ? DType::kInt32 : DType::kInt64));
  }
  return {Concat(values), Concat(indices), gradients[0].dense_shape};
}

}  // namespace rillflow
