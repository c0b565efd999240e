#include "tensorflow/core/batching/batch_loop.h"

#include "tensorflow/core/runtime/apply.h"
#include "tensorflow/core/runtime/tracer.h"

namespace rillflow {
namespace {

using Applier = FunctionRef<Values(ValueSpan)>;

Value EncodedShape(const Shape& shape) { return shape.has_rank() ? Ints(shape.dims()) : Int(-1); }

// The gradient of Gather is sparse, and that of Reshape makes it dense once, after the loop.
BatchValues WithDenseGradients(std::span<const BatchValue> inputs) {
  BatchValues reshaped(inputs.begin(), inputs.end());
  for (auto& [value, is_batched] : reshaped) {
    if (is_batched) value = Reshape(value, ShapeOf(value, DType::kInt64));
  }
  return reshaped;
}

Values Example(std::span<const BatchValue> inputs, const Value& index) {
  Values example;
  for (const auto& [value, is_batched] : inputs) {
    example.push_back(is_batched ? Call("GatherV2", {value, index, Int(0)}) : value);
  }
  return example;
}

Values LoopNow(Applier apply, std::span<const BatchValue> inputs, int64_t count) {
  std::vector<Values> columns;
  for (int64_t index = 0; index < count; ++index) {
    const Values results = apply(Example(inputs, Int(index, DType::kInt64)));
    columns.resize(results.size());
    for (int i = 0; i < results.size(); ++i) columns[i].push_back(results[i]);
  }
  Values stacked;
  for (const Values& column : columns) stacked.push_back(Call("Pack", column));
  return stacked;
}

// Whether the counter, which is the first loop variable, is below the limit, which is the second.
Ref<Function> BelowLimit(ValueSpan variables) {
  const Ref<Tracer> tracer = Tracer::Nested("batch_cond");
  const TraceScope scope(tracer);
  for (const Value& variable : variables) tracer->AddInput(variable.info());
  return tracer->Finish("batch_cond", {Call("Less", {tracer->inputs()[0], tracer->inputs()[1]})});
}

// The loop variables are the counter, the limit, a list per result, and then the captures.
Values LoopInGraph(Applier apply, std::span<const BatchValue> inputs, const Value& batch_size) {
  const Ref<Tracer> tracer = Tracer::Nested("batch_body");
  Values results, next;
  {
    const TraceScope scope(tracer);
    const ValueInfo number({DType::kInt32, Shape()});
    const Value index = tracer->AddInput(number, "index");
    next = {index + 1, tracer->AddInput(number, "limit")};
    results = apply(Example(inputs, index));
    for (const Value& result : results) {
      const Value list = tracer->AddInput(
          {{DType::kVariant, Shape()}, Contents{{result.dtype(), result.shape()}}}, "results");
      next.push_back(Call("TensorListSetItem", {list, index, result}));
    }
  }
  const Value limit = Cast(batch_size, DType::kInt32);
  Values initial{Int(0), limit}, variables(tracer->inputs());
  for (const Value& result : results) {
    initial.push_back(Call("TensorListReserve", {EncodedShape(result.shape()), limit},
                           {{"element_dtype", result.dtype()}}));
  }
  for (const auto& [outer, inner] : tracer->captures()) {
    initial.push_back(outer);
    variables.push_back(inner);
    next.push_back(inner);
  }
  std::vector<Shape> shapes;
  for (const Value& variable : variables) shapes.push_back(variable.shape());
  const Ref<Function> body = tracer->Finish("batch_body", next);
  const Values last = Apply(body->is_stateful() ? "While" : "StatelessWhile", initial,
                            {{"cond", BelowLimit(variables)},
                             {"body", body},
                             {"output_shapes", AttrValue::ListOf(shapes)},
                             {"parallel_iterations", 1}});
  const int64_t count = batch_size.constant() ? batch_size.constant()->IntAt(0) : -1;
  Values stacked;
  for (int i = 0; i < results.size(); ++i) {
    stacked.push_back(Call("TensorListStack", {last[2 + i], EncodedShape(results[i].shape())},
                           {{"element_dtype", results[i].dtype()}, {"num_elements", count}}));
  }
  return stacked;
}

}  // namespace

Values LoopOverBatch(Applier apply, std::span<const BatchValue> inputs, const Value& batch_size) {
  // Without an example, only tracing can tell the shapes of the results.
  const int64_t count = ThreadState::Get().tracer ? 0 : TensorOn(HostDevice(), batch_size).IntAt(0);
  const BatchValues rows = WithDenseGradients(inputs);
  return count > 0 ? LoopNow(apply, rows, count) : LoopInGraph(apply, rows, batch_size);
}

}  // namespace rillflow
