// Forward-mode differentiation.
#pragma once

#include <unordered_map>
#include <vector>

#include "tensorflow/core/runtime/context.h"
#include "tensorflow/core/runtime/gradients.h"

namespace rillflow {

// Computes the tangent of each op's outputs as soon as the op is applied. Tapes, and accumulators
// that were started earlier, hear of that computation. Used by one thread at a time.
class ForwardAccumulator : public Recorder {
 public:
  // `tangent` has the dtype and shape of `primal`, or of its value if that is a variable's handle.
  void Watch(const Value& primal, Value tangent);
  // Absent if the value depends on nothing that is watched.
  Value Tangent(const Value& value) const;

  bool Wants(ValueSpan inputs) override;
  void Record(const OpDef& op, const Attrs& attrs, ValueSpan inputs, ValueSpan outputs) override;

 private:
  struct Owner {
    Ref<Buffer> buffer;
    SmallVector<ValueId, 2> values;
  };

  void DropTangentsOfDeadValues();

  std::unordered_map<ValueId, Value> tangents_;
  // The eager values by their memory. Once nothing else holds it, they cannot be used again.
  std::unordered_map<const Buffer*, Owner> owners_;
  size_t next_sweep_ = 0;
};

}  // namespace rillflow
