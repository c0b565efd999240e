// A dataset that exists already, as the ops that would make it again in a saved model.
#include "tensorflow/core/data/dataset.h"
#include "tensorflow/core/runtime/apply.h"

namespace rillflow {
namespace {

Value Rebuild(const Tensor& dataset);

// `argument` is the name of the op's input.
Value RebuildInput(const Tensor& input, std::string_view argument) {
  if (input.dtype() == DType::kVariant) return Rebuild(input);
  if (input.dtype() != DType::kResource) return Constant(input);
  if (argument == "seed_generator") return Call("DummySeedGenerator", {});
  if (argument == "cache") return Call("DummyMemoryCache", {});
  Throw(Code::kUnimplemented, "a dataset that uses a variable or a table cannot be saved. Make it ",
        "inside the tf.function that reads it");
}

Value Rebuild(const Tensor& dataset) {
  const data::DatasetRef source = data::DatasetIn(dataset);
  const data::Recipe& recipe = source->recipe();
  if (!recipe.op) Throw(Code::kUnimplemented, "a window of a dataset cannot be saved");
  const Dims counts = recipe.op->InputCounts(recipe.attrs, recipe.inputs.size());
  Values inputs;
  for (int argument = 0; argument < counts.size(); ++argument) {
    for (int i = 0; i < counts[argument]; ++i) {
      inputs.push_back(
          RebuildInput(recipe.inputs[inputs.size()], recipe.op->inputs[argument].name));
    }
  }
  return Apply(*recipe.op, inputs, recipe.attrs)[0];
}

RF_OP_FAMILY(DatasetRebuilding) {
  Op("_RebuildDataset(; dataset: tensor) -> handle: variant")
      .Traits(kStateful)
      .Expand([](ExpandContext& context) {
        context.set_output(0, Rebuild(context.attr("dataset").as_tensor()));
      })
      .NoGrad();
}

}  // namespace
}  // namespace rillflow
