// What an op's batching rule sees, and the rules that several families share. A rule applies an op
// to a whole batch of examples at once. Axes and ranks are those of one example.
#pragma once

#include <vector>

#include "tensorflow/core/runtime/expressions.h"

namespace rillflow {

struct BatchValue {
  Value value;
  // Whether `value` has a leading axis for the examples. Otherwise they all share it.
  bool is_batched = false;
};
using BatchValues = std::vector<BatchValue>;

// The value with the leading axis, repeated if it is shared. `batch_size` is an int64 scalar.
Value Stacked(const BatchValue& x, const Value& batch_size);

// At least one input is batched. The rule may decline, and then the op runs in a loop.
class BatchContext : public OpContext {
 public:
  // Thrown by Decline.
  struct Declined {};

  BatchContext(const OpDef& op, const Attrs& attrs, std::span<const BatchValue> inputs,
               std::span<const ValueInfo> traced_outputs, const Value& batch_size)
      : OpContext(op, attrs),
        inputs_(inputs),
        traced_outputs_(traced_outputs),
        batch_size_(batch_size) {}

  [[noreturn]] static void Decline() { throw Declined(); }

  int num_inputs() const { return inputs_.size(); }
  bool is_batched(int i) const { return inputs_[i].is_batched; }
  // As it is: with the leading axis or without.
  const Value& input(int i) const { return inputs_[i].value; }
  Values inputs() const;
  Value stacked(int i) const { return Stacked(inputs_[i], batch_size_); }
  // Declines if the input is batched.
  const Value& shared(int i) const;
  // The inputs, with those in [begin, end) stacked and the others shared.
  Values StackInputs(int begin, int end) const;

  // The partial shapes of one example.
  Shape shape(int i) const { return input(i).shape().Slice(is_batched(i)); }
  const Shape& output_shape(int i = 0) const { return traced_outputs_[i].shape; }
  DType output_dtype(int i = 0) const { return traced_outputs_[i].dtype; }
  // Declines if it is unknown.
  int rank(int i) const;
  Value ExampleShape(int i, DType dtype = DType::kInt64) const;

  const Value& batch_size() const { return batch_size_; }
  // A vector of sizes with the batch size before them.
  Value WithBatchSize(const Value& sizes) const;
  // Input i, with axes of size 1 after the leading one so that it broadcasts at this rank.
  Value Aligned(int i, int rank) const;

  // Sets the next output.
  void AddOutput(Value value, bool is_batched = true);
  // Applies the same op, and takes its results for the batched outputs.
  void Reapply(ValueSpan inputs) { Reapply(inputs, attrs()); }
  void Reapply(ValueSpan inputs, const Attrs& attrs);
  BatchValues& outputs() { return outputs_; }

 private:
  std::span<const BatchValue> inputs_;
  std::span<const ValueInfo> traced_outputs_;
  const Value& batch_size_;
  BatchValues outputs_;
};

// Axes of an example of this rank as axes of the batch. One that is out of range stays so.
Value ShiftAxes(const Value& axes, int rank);

// An integer vector with one more entry at its start.
Value Prepend(int64_t first, const Value& vector);
// The entries of a vector from `begin` on.
Value DropFirst(const Value& vector, int begin = 1);
// Declines if the rank is unknown.
Value MoveAxis(const Value& x, int from, int to);

// The rule of an op with kElementwise that has no other.
void BatchElementwise(BatchContext& context);
// For an op that treats leading axes of its first `count` inputs alike.
BatchRule BatchLeadingAxes(int count = 1);
// For an op that works on input `data` along the axes in input `axes`.
BatchRule BatchAlongAxes(int data = 0, int axes = 1);
// For an op whose inputs and outputs have a batch axis of their own, first. The inputs in
// [begin, end) merge the two. Input `sizes`, if there is one, is the shape of the output.
BatchRule BatchByMerging(int begin, int end, int sizes = -1);

}  // namespace rillflow
