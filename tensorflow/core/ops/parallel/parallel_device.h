// A custom device that runs each op on all of its component devices.
#pragma once

#include <vector>

#include "tensorflow/core/runtime/custom_devices.h"

namespace rillflow {

// Its values have a component for each device. TPUReplicatedInput packs them, TPUReplicatedOutput
// unpacks them, and _EagerConst gives all devices one constant. No other value enters or leaves.
class ParallelDevice : public CustomDevice {
 public:
  // A component may be a custom device itself.
  ParallelDevice(std::string type, int index, std::vector<Device*> components);

  Values Execute(const OpDef& op, ValueSpan inputs, const Attrs& attrs) override;

 private:
  Value Pack(Values components);
  const Values& Unpack(const Value& value) const;
  std::vector<Values> RunOnEach(const OpDef& op, ValueSpan inputs, const Attrs& attrs) const;

  const std::vector<Device*> components_;
};

// A value's elements as a short text, which a custom device's handle gives itself.
std::string SummarizeValue(const Value& value);

}  // namespace rillflow
