#include "tensorflow/core/ops/data/family.h"

#include <algorithm>

namespace rillflow::data {
namespace {

Recipe RecipeOf(const KernelContext& context) {
  Recipe recipe{&context.op(), context.attrs()};
  for (int i = 0; i < context.num_inputs(); ++i) recipe.inputs.push_back(context.input(i));
  return recipe;
}

Contents WithShapes(const OpContext& context, Contents components) {
  const std::span<const AttrValue> shapes = context.attr("output_shapes").as_list();
  RF_REQUIRE(shapes.empty() || shapes.size() == components.size(), "there are ", components.size(),
             " components, but ", shapes.size(), " output_shapes");
  for (int i = 0; i < shapes.size(); ++i) components[i].shape = shapes[i].as_shape();
  return components;
}

}  // namespace

Arguments::Arguments(const KernelContext& context)
    : context_(context), counts_(context.op().InputCounts(context.attrs(), context.num_inputs())) {}

bool Arguments::has(std::string_view input) const {
  return std::ranges::count(context_.op().inputs, input, &ArgDef::name);
}

std::pair<int, int> Arguments::Locate(std::string_view name) const {
  for (int i = 0, first = 0; i < counts_.size(); first += counts_[i++]) {
    if (context_.op().inputs[i].name == name) return {first, counts_[i]};
  }
  Throw(Code::kInternal, "there is no input ", name);
}

Element Arguments::List(std::string_view name) const {
  const auto [first, count] = Locate(name);
  Element tensors;
  for (int i = 0; i < count; ++i) tensors.push_back(context_.input(first + i));
  return tensors;
}

const Tensor& Arguments::Scalar(std::string_view name) const {
  const Tensor& tensor = Get(name);
  RF_REQUIRE(tensor.rank() == 0, name, " must be a scalar, but has shape ", tensor.shape());
  return tensor;
}

std::vector<DatasetRef> Arguments::Inputs(std::string_view name) const {
  std::vector<DatasetRef> datasets;
  for (const Tensor& tensor : List(name)) datasets.push_back(DatasetIn(tensor));
  return datasets;
}

ElementFunction Arguments::Callable(std::string_view attr_name, std::string_view captures) const {
  return {attr(attr_name).as_function(), List(captures)};
}

Parallelism Arguments::Parallel() const {
  Parallelism parallelism{Int("num_parallel_calls")};
  const std::string& order = attr("deterministic").as_string();
  if (order != "default") parallelism.keeps_order = order == "true";
  return parallelism;
}

Contents Arguments::Components() const {
  const OpDef& op = context_.op();
  if (op.FindAttr("output_shapes") < 0) return {{DType::kString, Shape()}};
  const int declared = op.FindAttr("output_types");
  if (declared >= 0 && !op.attrs[declared].is_inferred) return DeclaredComponents(context_);
  // The dtypes are those of the op's last list of mixed types.
  Contents components;
  for (const ArgDef& input : op.inputs) {
    if (!input.is_list() || !op.attrs[input.length_attr].is_list) continue;
    components.clear();
    for (const Tensor& tensor : List(input.name)) components.push_back({tensor.dtype()});
  }
  return WithShapes(context_, std::move(components));
}

DatasetRef Arguments::Inner(Stage stage, Contents components) const {
  return MakeRef<Dataset>(std::move(stage), std::move(components), RecipeOf(context_));
}

Contents DeclaredComponents(const OpContext& context) {
  Contents components;
  for (const AttrValue& type : context.attr("output_types").as_list())
    components.push_back({type.as_type()});
  RF_REQUIRE(!components.empty(), "an element needs at least one tensor");
  return WithShapes(context, std::move(components));
}

OpDef& DatasetOp(std::string_view head, Stage (*make)(const Arguments&)) {
  std::string signature(head);
  if (const size_t at = signature.find("OUTPUTS"); at != std::string::npos)
    signature.replace(at, std::string_view("OUTPUTS").size(), kOutputAttrs);
  return Op(signature + ") -> handle: variant")
      .Shape(ScalarOutputs)
      .Cpu([make](KernelContext& context) {
        const Arguments arguments(context);
        Contents components = arguments.Components();
        const DatasetRef dataset = arguments.Inner(make(arguments), std::move(components));
        context.set_output(0, Tensor::OfObject(DType::kVariant, dataset));
      })
      .NoGrad();
}

void ElementShapes(ShapeContext& context) {
  const std::span<const AttrValue> shapes = context.attr("output_shapes").as_list();
  RF_REQUIRE(shapes.empty() || shapes.size() == context.num_outputs(), "there are ",
             context.num_outputs(), " output_types, but ", shapes.size(), " output_shapes");
  for (int i = 0; i < shapes.size(); ++i) context.set_output_shape(i, shapes[i].as_shape());
}

void SetElement(KernelContext& context, Element& element) {
  RF_REQUIRE(element.size() == context.num_outputs(), "the element has ", element.size(),
             " components, but ", context.num_outputs(), " were expected");
  for (int i = 0; Tensor& tensor : element) {
    RF_REQUIRE(tensor.dtype() == context.output_dtype(i) &&
                   Compatible(tensor.shape(), context.output_shape(i)),
               "component ", i, " of the element is ", tensor, ", but ", context.output_dtype(i),
               context.output_shape(i), " was expected");
    context.set_output(i++, std::move(tensor));
  }
}

}  // namespace rillflow::data
