#include "tensorflow/core/ops/functional/gradient_parts.h"

namespace rillflow {

std::vector<GradientForm> FlattenGradients(std::span<const Gradient> gradients, Values& parts) {
  std::vector<GradientForm> forms;
  for (const Gradient& gradient : gradients) {
    GradientForm& form = forms.emplace_back();
    for (const Value* part : {&gradient.values, &gradient.indices, &gradient.dense_shape}) {
      if (!*part) break;
      parts.push_back(*part);
      ++form.parts;
    }
    if (form.is_sparse()) form.index_dtype = gradient.indices.dtype();
  }
  return forms;
}

std::vector<Gradient> AssembleGradients(std::span<const GradientForm> forms, ValueSpan parts) {
  std::vector<Gradient> gradients;
  for (int next = 0; const GradientForm& form : forms) {
    auto part = [&](int i) { return i < form.parts ? parts[next + i] : Value(); };
    gradients.emplace_back(part(0), part(1), part(2));
    next += form.parts;
  }
  return gradients;
}

ValueInfo GradientInfo(const ValueInfo& info) {
  if (info.dtype != DType::kResource) return {static_cast<const TensorType&>(info), info.contents};
  RF_REQUIRE(info.contents.size() == 1,
             "a gradient needs the dtype of a resource, which is unknown");
  return info.contents[0];
}

Value DenseShapeOf(const Value& value) {
  const Shape shape = GradientInfo(value.info()).shape;
  if (shape.is_fully_defined()) return Ints(shape.dims());
  return Call(value.dtype() == DType::kResource ? "VariableShape" : "Shape", {value});
}

Value ShapeOfRows(const Value& value, int64_t rows) {
  return Concat({Ints({rows}), Call("Slice", {DenseShapeOf(value), Ints({1}), Ints({-1})})});
}

}  // namespace rillflow
