// What an op's gradient function sees. Op families include this header and no other of the runtime.
#pragma once

#include <span>

#include "tensorflow/core/runtime/expressions.h"

namespace rillflow {

// An input or output of a recorded op.
struct RecordedValue {
  ValueId id = 0;
  DType dtype = DType::kInvalid;
  Shape shape;
  // Absent if the gradient does not read it.
  Value value;
};

// One use of an op, as a tape or a graph remembers it.
struct RecordedOp {
  RecordedOp(const OpDef& op, const Attrs& attrs, ValueSpan inputs, ValueSpan outputs);
  RecordedOp(RecordedOp&&) noexcept;
  RecordedOp& operator=(RecordedOp&&) noexcept;
  ~RecordedOp();

  const OpDef* op;
  Attrs attrs;
  SmallVector<RecordedValue, 2> inputs;
  SmallVector<RecordedValue, 1> outputs;
};

// The gradient of a real loss with respect to a complex input is the conjugate one, as in
// TensorFlow. A gradient that is not set is absent.
class GradContext : public OpContext {
 public:
  // `needed` and `results` have an entry per input, and `upstream` one per output.
  GradContext(const RecordedOp& recorded, std::span<const Gradient> upstream,
              std::span<const bool> needed, std::span<Gradient> results);

  int num_inputs() const { return recorded_.inputs.size(); }
  int num_outputs() const { return recorded_.outputs.size(); }

  // These throw unless the op's record saves them.
  const Value& input(int i) const;
  const Value& output(int i = 0) const;

  // These are always there. Shapes are partial while tracing.
  DType input_dtype(int i) const { return recorded_.inputs[i].dtype; }
  DType output_dtype(int i = 0) const { return recorded_.outputs[i].dtype; }
  const Shape& input_shape(int i) const { return recorded_.inputs[i].shape; }
  const Shape& output_shape(int i = 0) const { return recorded_.outputs[i].shape; }
  // The shape as a vector, which is a constant if it is fully known.
  Value ShapeOfInput(int i, DType dtype = DType::kInt32) const;
  Value ShapeOfOutput(int i = 0, DType dtype = DType::kInt32) const;

  // The gradient with respect to output i: dense, and zeros if it is absent.
  Value grad(int i = 0) const;
  // The same as it came, which may be absent or sparse.
  const Gradient& raw_grad(int i = 0) const { return upstream_[i]; }

  // Whether the gradient with respect to input i is wanted. At least one is.
  bool needs(int i) const { return needed_[i]; }
  void set(int i, Gradient gradient) { results_[i] = std::move(gradient); }

  // Sums a gradient of output 0's shape over the axes along which input i was broadcast.
  Value Unbroadcast(int i, const Value& gradient) const;

  const RecordedOp& recorded() const { return recorded_; }

 private:
  const RecordedOp& recorded_;
  std::span<const Gradient> upstream_;
  std::span<const bool> needed_;
  std::span<Gradient> results_;
};

// In the private attribute kGradientAttr, this replaces the gradient of one use of an op. All
// inputs and outputs are saved for it.
class GradientOverride : public Object {
 public:
  virtual void Compute(GradContext& context) = 0;
  std::string Describe() const override { return "<custom gradient>"; }
};
inline constexpr std::string_view kGradientAttr = "_gradient";

// Runs whichever gradient applies: an override, the op's own, or that of its expansion.
void ComputeGradient(GradContext& context);

// The gradient of an op that passes input i to output i, which keeps sparse gradients sparse.
void ForwardGradients(GradContext& context);

// An absent gradient stays absent.
Value Densify(const Gradient& gradient);

// The sum of one or more gradients, none absent. It is sparse if all of them are.
Gradient AddGradients(std::span<const Gradient> gradients);

}  // namespace rillflow
