#include "tensorflow/core/batching/rules.h"

#include <algorithm>

namespace rillflow {
namespace {

constexpr DType kSize = DType::kInt64;

Value PrependSize(const Value& size, const Value& sizes) {
  return Concat({Reshape(size, {1}), Cast(sizes, kSize)});
}

Value MergeFirstAxes(const Value& x) {
  const Value rows = SizeOf(x, 0, kSize) * SizeOf(x, 1, kSize);
  return Reshape(x, PrependSize(rows, DropFirst(ShapeOf(x, kSize), 2)));
}

}  // namespace

Value Stacked(const BatchValue& x, const Value& batch_size) {
  if (x.is_batched) return x.value;
  return Call("BroadcastTo", {x.value, PrependSize(batch_size, ShapeOf(x.value, kSize))});
}

Values BatchContext::inputs() const {
  Values values;
  for (const BatchValue& input : inputs_) values.push_back(input.value);
  return values;
}

const Value& BatchContext::shared(int i) const {
  if (is_batched(i)) Decline();
  return input(i);
}

Values BatchContext::StackInputs(int begin, int end) const {
  Values values(num_inputs());
  for (int i = 0; i < num_inputs(); ++i) {
    if (i < begin || i >= end) values[i] = shared(i);
  }
  for (int i = begin; i < end; ++i) values[i] = stacked(i);
  return values;
}

int BatchContext::rank(int i) const {
  if (!input(i).shape().has_rank()) Decline();
  return input(i).shape().rank() - is_batched(i);
}

Value BatchContext::ExampleShape(int i, DType dtype) const {
  if (const Shape known = shape(i); known.is_fully_defined()) return Ints(known.dims(), dtype);
  const Value sizes = ShapeOf(input(i), dtype);
  return is_batched(i) ? DropFirst(sizes) : sizes;
}

Value BatchContext::WithBatchSize(const Value& sizes) const {
  return PrependSize(batch_size_, sizes);
}

Value BatchContext::Aligned(int i, int wanted_rank) const {
  Value x = input(i);
  if (!is_batched(i)) return x;
  for (int axes = rank(i); axes < wanted_rank; ++axes) x = Call("ExpandDims", {x, Int(1)});
  return x;
}

void BatchContext::AddOutput(Value value, bool is_batched) {
  outputs_.push_back({std::move(value), is_batched});
}

void BatchContext::Reapply(ValueSpan inputs, const Attrs& attrs) {
  for (Value& output : Apply(op(), inputs, attrs)) AddOutput(std::move(output));
}

Value ShiftAxes(const Value& axes, int rank) {
  if (const Tensor* known = axes.constant()) {
    Dims shifted = known->ToInts();
    for (int64_t& axis : shifted) axis = CanonicalAxis(axis, rank) + 1;
    return Constant(Tensor::Ints(shifted).Reshaped(known->shape()));
  }
  const DType dtype = axes.dtype();
  const Value is_after = Call("GreaterEqual", {axes, Scalar(dtype, 0)});
  const Value is_too_low = Call("Less", {axes, Scalar(dtype, -rank)});
  return axes + Cast(is_after, dtype) - Cast(is_too_low, dtype);
}

Value Prepend(int64_t first, const Value& vector) {
  return Concat({Cast(Ints({first}), vector.dtype()), vector});
}

Value DropFirst(const Value& vector, int begin) {
  return Call("Slice", {vector, Ints({begin}), Ints({-1})});
}

Value MoveAxis(const Value& x, int from, int to) {
  const int rank = x.shape().rank();
  if (rank < 0) BatchContext::Decline();
  from = CanonicalAxis(from, rank), to = CanonicalAxis(to, rank);
  if (from == to) return x;
  Dims order;
  for (int axis = 0; axis < rank; ++axis) {
    if (axis != from) order.push_back(axis);
  }
  order.insert(to, from);
  return Call("Transpose", {x, Ints(order)});
}

void BatchElementwise(BatchContext& context) {
  if (context.num_inputs() == 1) return context.Reapply(context.inputs());
  int rank = 0;
  for (int i = 0; i < context.num_inputs(); ++i) rank = std::max(rank, context.rank(i));
  // Equal may answer with a scalar for shapes that do not broadcast.
  if (context.output_shape().rank() != rank) context.Decline();
  Values inputs;
  for (int i = 0; i < context.num_inputs(); ++i) inputs.push_back(context.Aligned(i, rank));
  context.Reapply(inputs);
}

BatchRule BatchLeadingAxes(int count) {
  return [count](BatchContext& context) { context.Reapply(context.StackInputs(0, count)); };
}

BatchRule BatchAlongAxes(int data, int axes) {
  return [data, axes](BatchContext& context) {
    Values inputs = context.StackInputs(data, data + 1);
    inputs[axes] = ShiftAxes(inputs[axes], context.rank(data));
    context.Reapply(inputs);
  };
}

BatchRule BatchByMerging(int begin, int end, int sizes) {
  return [=](BatchContext& context) {
    Values inputs = context.StackInputs(begin, end);
    const Value rows = SizeOf(inputs[begin], 1, kSize);
    if (sizes >= 0) {
      // Some ops also accept a part of the shape.
      if (context.shape(sizes).dim(0) != context.rank(begin)) context.Decline();
      const Value merged = Cast(context.batch_size(), DType::kInt32) *
                           Call("GatherV2", {inputs[sizes], Ints({0}), Int(0)});
      inputs[sizes] = Concat({merged, DropFirst(inputs[sizes])});
    }
    for (int i = begin; i < end; ++i) inputs[i] = MergeFirstAxes(inputs[i]);
    for (const Value& merged : Apply(context.op(), inputs, context.attrs())) {
      const Value example = PrependSize(rows, DropFirst(ShapeOf(merged, kSize)));
      context.AddOutput(Reshape(merged, context.WithBatchSize(example)));
    }
  };
}

}  // namespace rillflow
