// What custom devices have in common: their handles, and which of them gets an op.
#pragma once

#include "tensorflow/core/runtime/context.h"

namespace rillflow {

// What a handle on a custom device holds. tensor() copies it to the host, if the device allows.
class Payload : public Deferred {
 public:
  // Null unless the value has one.
  static Payload* Of(const Value& value) { return dynamic_cast<Payload*>(value.deferred()); }

  // The elements as text, without the dtype and the shape.
  virtual std::string Summarize() = 0;
  // What a trace may assume of the value.
  virtual ValueInfo Info(DType dtype) { return TensorType{dtype, shape()}; }
  // The data, if it can be had without a copy.
  virtual const Tensor* constant() { return nullptr; }
};

// The custom device that gets an op, or null: the requested one, or else that of the inputs, unless
// another device was requested and none of them is a resource. Throws if they lie on two.
CustomDevice* ChooseCustomDevice(Device* requested, ValueSpan inputs);

// Until the end of the scope, ops and constants go to the value's device if that is custom, and
// otherwise to no custom device.
struct CustomScopeOf : ScopedAssignment<Device*> {
  explicit CustomScopeOf(const Value& value);
};

}  // namespace rillflow
