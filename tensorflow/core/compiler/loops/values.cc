#include "tensorflow/core/compiler/loops/values.h"

#include <algorithm>

#include "tensorflow/core/compiler/specialize.h"

namespace rillflow::loops {

Values OperandsOf(const Value& value) {
  Values operands;
  for (Output input : MakerOf(value).inputs) operands.push_back(Value(value.graph(), input));
  return operands;
}

bool IsIndexLike(DType dtype, const Shape& shape) {
  constexpr int64_t kMostElements = 16;
  return (kIndices | DType::kBool).contains(dtype) && shape.is_fully_defined() &&
         shape.num_elements() <= kMostElements;
}

bool IsZeros(Output value) {
  if (!kInexact.contains(value.info().dtype)) return false;
  if (const Tensor* constant = value.info().constant()) {
    return std::ranges::all_of(std::span(constant->data<char>(), constant->bytes()),
                               [](char byte) { return byte == 0; });
  }
  const int source = BroadcastSource(*value.node->op);
  return source >= 0 ? IsZeros(value.node->inputs[source]) : IsOp(value.node, "ZerosLike");
}

Ref<Function> Flattened(const Function& function) {
  return Specialize(function, DeclaredInputShapes(function));
}

Ref<Function> Retrace(const Function& function, NodeApplier apply,
                      std::span<const ValueInfo> inputs) {
  const auto tracer = MakeRef<Tracer>(MakeRef<Graph>(function.name()));
  const TraceScope scope(tracer);
  for (int i = 0; i < function.inputs().size(); ++i) {
    const Output input = function.inputs()[i];
    tracer->AddInput(inputs.empty() ? input.info() : inputs[i], input.node->name);
  }
  const std::vector<Value> arguments = tracer->inputs();
  return tracer->Finish(function.name(), Replay(function, arguments, apply));
}

Value IntsConstant(Simplifier& graph, const Dims& values, DType dtype) {
  return graph.SharedConstant(Tensor::Ints(values, dtype));
}

Value Reshaped(Simplifier& graph, const Value& value, const Shape& shape) {
  return graph.Call("Reshape", {value, IntsConstant(graph, shape.dims())});
}

Value ZerosOf(Simplifier& graph, DType dtype, const Shape& shape) {
  return graph.Call(
      "Fill", {IntsConstant(graph, shape.dims()), graph.SharedConstant(Tensor::Zeros(dtype, {}))});
}

Value SliceAlong(Simplifier& graph, const Value& value, int axis, int64_t begin, int64_t size) {
  if (size == value.shape()[axis]) return value;
  Dims begins(value.shape().rank(), 0), sizes = value.shape().dims();
  begins[axis] = begin;
  sizes[axis] = size;
  return graph.Call("Slice", {value, IntsConstant(graph, begins), IntsConstant(graph, sizes)});
}

}  // namespace rillflow::loops
