// A function prepared for differentiation, and the backward functions that follow from it.
//
// "Slots" number what a backward function may read or take a gradient for: the function's inputs,
// then its outputs, then the intermediates that `forward` returns after those.
#pragma once

#include <map>
#include <mutex>

#include "tensorflow/core/ops/functional/gradient_parts.h"
#include "tensorflow/core/ops/functional/subgraphs.h"
#include "tensorflow/core/runtime/tape.h"

namespace rillflow {

using Mask = std::vector<bool>;

// From gradients for some slots to gradients for the inputs.
struct Pullback : RefCounted {
  // `seeds` has an entry per slot, present just where it was promised. `read` gives a slot's value.
  std::vector<Gradient> Call(ValueSpan seeds, FunctionRef<Value(int slot)> read) const;

  // It takes the seeds, the slots in `reads`, and the externals.
  Ref<Function> function;
  std::vector<int> reads;
  // What custom gradients use from outside the function.
  Values externals;
  // One per input.
  std::vector<GradientForm> results;
};

// A copy of a function, traced under a tape. It keeps what an eager tape would, so one run of
// `forward` serves whichever gradients are asked for later, to any order.
class TapedFunction : public RefCounted {
 public:
  // It is cached with the function.
  static Ref<TapedFunction> Of(const Function& function, const Mask& watched);
  TapedFunction(const Function& function, const Mask& watched);

  const Ref<Function>& forward() const { return forward_; }
  int num_inputs() const { return num_inputs_; }
  int first_intermediate() const { return first_intermediate_; }
  int num_slots() const { return slots_.size(); }
  const ValueInfo& info(int slot) const { return slots_[slot].output().info(); }
  // The slots that a pullback may read.
  const std::vector<int>& kept() const { return kept_; }
  // Whether a gradient for the slot could reach a watched input.
  bool Accepts(int slot) const;

  // `needed` and `never_absent` have an entry per input, and `seeded` one per slot.
  Ref<Pullback> PullbackFor(const Mask& needed, const Mask& seeded,
                            const Mask& never_absent = {}) const;

 private:
  void KeepValue(const Value& value);
  void KeepShape(const Value& value);
  Ref<Pullback> TracePullback(const Mask& needed, const Mask& seeded,
                              const Mask& never_absent) const;
  std::vector<Output> BindCaptures(const Tracer& tracer, Pullback& pullback) const;

  Ref<Tape> tape_;
  Ref<Function> forward_;
  int num_inputs_ = 0;
  int first_intermediate_ = 0;
  std::vector<Value> slots_;
  std::vector<int> kept_;
  // The slots that hold a value, or only its shape.
  std::unordered_map<ValueId, int> value_slots_, shape_slots_;
  mutable std::mutex mutex_;
  mutable std::map<Mask, Ref<Pullback>> pullbacks_;
};

}  // namespace rillflow
