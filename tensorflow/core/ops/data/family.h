// What the ops that make and consume datasets share.
#pragma once

#include "tensorflow/core/data/stages.h"

namespace rillflow::data {

// An op's inputs and attributes, by their names in its signature.
class Arguments {
 public:
  explicit Arguments(const KernelContext& context);

  const AttrValue& attr(std::string_view name) const { return context_.attr(name); }
  bool has(std::string_view input) const;
  Element List(std::string_view name) const;
  const Tensor& Get(std::string_view name) const { return context_.input(Locate(name).first); }
  // These throw unless the input is a scalar.
  int64_t Int(std::string_view name) const { return Scalar(name).IntAt(0); }
  const std::string& Text(std::string_view name) const { return *Scalar(name).data<std::string>(); }
  DatasetRef Input(std::string_view name = "input_dataset") const { return DatasetIn(Get(name)); }
  std::vector<DatasetRef> Inputs(std::string_view name) const;
  ElementFunction Callable(std::string_view attr_name,
                           std::string_view captures = "other_arguments") const;
  // From the input num_parallel_calls and the attribute deterministic.
  Parallelism Parallel() const;
  // Of the elements of the dataset that the op makes.
  Contents Components() const;
  // A dataset for an op that is several stages in a row.
  DatasetRef Inner(Stage stage, Contents components) const;

 private:
  // The first of the argument's tensors, and their number.
  std::pair<int, int> Locate(std::string_view name) const;
  const Tensor& Scalar(std::string_view name) const;

  const KernelContext& context_;
  Dims counts_;
};

using Given = const Arguments&;

// The attributes that nearly all dataset ops have.
inline constexpr std::string_view kOutputAttrs =
    "output_types: list(type), output_shapes: list(shape), metadata: string = ''";

// Adds an op that makes a dataset. `head` is its signature up to the closing bracket, in which
// OUTPUTS stands for kOutputAttrs.
OpDef& DatasetOp(std::string_view head, Stage (*make)(const Arguments&));

// The traits of a source, and of any dataset op that two uses must not share.
inline constexpr uint32_t kDistinct = kStateful | kOnlyReads;

// The shape function of an op whose outputs are an element.
void ElementShapes(ShapeContext& context);
// Checks the element against those shapes, and makes it the outputs.
void SetElement(KernelContext& context, Element& element);
// From the attributes output_types and output_shapes. Shapes that are left out are unknown.
Contents DeclaredComponents(const OpContext& context);

}  // namespace rillflow::data
