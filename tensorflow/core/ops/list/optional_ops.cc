// Variants that hold some tensors or nothing.
#include "tensorflow/core/ops/list/summable.h"
#include "tensorflow/core/runtime/gradients.h"

namespace rillflow {
namespace {

using Components = std::vector<Tensor>;

class Optional final : public Summable {
 public:
  // With no components it has no value.
  explicit Optional(Components tensors = {}) : components(std::move(tensors)) {
    for (const Tensor& tensor : components) nesting_ = std::max(nesting_, NestingAround(tensor));
  }

  std::string Describe() const override { return "<Optional>"; }
  int nesting() const override { return nesting_; }
  // A function that captures this one may later be given any other.
  Contents contents() const override { return {}; }

  Ref<Object> Zeros() const override {
    Components zeros;
    for (const Tensor& tensor : components) zeros.push_back(ZerosLikeTensor(tensor));
    return MakeRef<Optional>(std::move(zeros));
  }

  Ref<Object> Plus(const Summable& other) const override {
    Components sums = static_cast<const Optional&>(other).components;
    RF_REQUIRE(sums.size() == components.size(), "cannot add optionals of ", components.size(),
               " and ", sums.size(), " tensors");
    for (int i = 0; i < sums.size(); ++i) sums[i] = AddTensors(components[i], sums[i]);
    return MakeRef<Optional>(std::move(sums));
  }

  const Components components;

 private:
  int nesting_ = 0;
};

const Components& ComponentsOf(const KernelContext& context) {
  return context.input(0).object<Optional>("an optional").components;
}

void WrapCpu(KernelContext& context) {
  Components components;
  for (int i = 0; i < context.num_inputs(); ++i) components.push_back(context.input(i));
  context.set_output(0,
                     Tensor::OfObject(DType::kVariant, MakeRef<Optional>(std::move(components))));
}

void FromValueGrad(GradContext& context) {
  std::vector<AttrValue> dtypes, shapes;
  for (int i = 0; i < context.num_inputs(); ++i) {
    dtypes.push_back(context.input_dtype(i));
    shapes.push_back(context.input_shape(i));
  }
  const Values parts = Apply(
      "OptionalGetValue", {context.grad()},
      {{"output_types", AttrValue::List(dtypes)}, {"output_shapes", AttrValue::List(shapes)}});
  for (int i = 0; i < parts.size(); ++i) context.set(i, parts[i]);
}

void GetValueShape(ShapeContext& context) {
  const std::span<const AttrValue> shapes = context.attr("output_shapes").as_list();
  RF_REQUIRE(shapes.size() == context.num_outputs(), "there are ", context.num_outputs(),
             " output_types, but ", shapes.size(), " output_shapes");
  for (int i = 0; i < shapes.size(); ++i) context.set_output_shape(i, shapes[i].as_shape());
}

void GetValueCpu(KernelContext& context) {
  const Components& components = ComponentsOf(context);
  RF_REQUIRE(!components.empty(), "the optional has no value");
  RF_REQUIRE(components.size() == context.num_outputs(), "the optional has ", components.size(),
             " tensors, but ", context.num_outputs(), " were expected");
  for (int i = 0; const Tensor& tensor : components) {
    RF_REQUIRE(tensor.dtype() == context.output_dtype(i) &&
                   Compatible(tensor.shape(), context.output_shape(i)),
               "tensor ", i, " of the optional is ", tensor, ", but ", context.output_dtype(i),
               context.output_shape(i), " was expected");
    context.set_output(i++, tensor);
  }
}

void GetValueGrad(GradContext& context) {
  Values parts;
  for (int i = 0; i < context.num_outputs(); ++i) parts.push_back(context.grad(i));
  context.set(0, Call("OptionalFromValue", parts));
}

void HasValueCpu(KernelContext& context) {
  *context.output().mutable_data<bool>() = !ComponentsOf(context).empty();
}

RF_OP_FAMILY(Optionals) {
  Op("OptionalNone() -> optional: variant").Shape(ScalarOutputs).Cpu(WrapCpu).NoGrad();
  Op("OptionalFromValue(components: *Toutput_types) -> optional: variant")
      .Shape(ScalarOutputs)
      .Cpu(WrapCpu)
      .Grad(FromValueGrad);
  Op("OptionalGetValue(optional: variant; output_types: list(type), output_shapes: list(shape)) "
     "-> components: *output_types")
      .Shape(GetValueShape)
      .Cpu(GetValueCpu)
      .Grad(GetValueGrad);
  Op("OptionalHasValue(optional: variant) -> has_value: bool")
      .Shape(ScalarOutputs)
      .Cpu(HasValueCpu)
      .NoGrad();
}

}  // namespace
}  // namespace rillflow
