// The one way to use an op.
#pragma once

#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/runtime/value.h"

namespace rillflow {

// Adds a node if the thread is tracing. Otherwise it offers the op to a custom device if one is
// involved, or runs it. Then it tells the tapes. `name` is for the node.
Values Apply(const OpDef& op, ValueSpan inputs, const Attrs& attrs = {},
             std::string_view name = {});
Values Apply(std::string_view op, ValueSpan inputs, const Attrs& attrs = {});

// Apply for an op with one output.
Value Call(std::string_view op, ValueSpan inputs, const Attrs& attrs = {});

// A Const node while tracing, and otherwise an eager value.
Value Constant(Tensor tensor, std::string_view name = {});

// The same data on another device. It is shared if both use host memory.
Tensor TensorOn(Device& device, const Value& value);

// What an op's expansion sees. It applies other ops to the inputs, and sets the outputs.
class ExpandContext : public OpContext {
 public:
  ExpandContext(const OpDef& op, const Attrs& attrs, ValueSpan inputs)
      : OpContext(op, attrs), inputs_(inputs) {}

  ValueSpan inputs() const { return inputs_; }
  const Value& input(int i) const { return inputs_[i]; }
  void set_output(int i, Value value);
  Values& outputs() { return outputs_; }

 private:
  ValueSpan inputs_;
  Values outputs_;
};

// Applies the op's expansion in its place.
Values Expand(const OpDef& op, ValueSpan inputs, const Attrs& attrs);

}  // namespace rillflow
