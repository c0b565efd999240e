// The oldest op for sequence examples, which takes each key as an input of its own.
#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/runtime/expressions.h"
#include "tensorflow/core/runtime/gradients.h"

namespace rillflow {
namespace {

void ExpandSingleSequence(ExpandContext& context) {
  WithRank(context.input(0).shape(), 0, "serialized");
  const Dims counts = context.op().InputCounts(context.attrs(), context.inputs().size());
  const Value no_keys = Constant(Tensor(DType::kString, {0}));
  Values inputs = {context.input(0), context.inputs().back()};
  ValueSpan rest = context.inputs().subspan(2);
  for (int group : {2, 3, 4, 5}) {
    inputs.push_back(counts[group] ? Call("Pack", rest.first(counts[group])) : no_keys);
    rest = rest.subspan(counts[group]);
    // The ragged keys follow the dense ones.
    if (group % 2) inputs.push_back(no_keys);
  }
  const Value matches = Call("Equal", {Reshape(inputs[6], Dims{counts[5], 1}), context.input(1)});
  inputs.push_back(Call("Any", {matches, Int(1)}));
  for (const Value& fallback : rest.first(counts[6])) inputs.push_back(fallback);

  Attrs attrs = context.attrs();
  const Values outputs = Apply("ParseSequenceExampleV2", inputs,
                               attrs.Remove("Ncontext_dense").Remove("Tcontext_dense"));
  // The lengths of the dense lists, which come last, are left out.
  for (int i = 0; i < std::ssize(outputs) - counts[5]; ++i) context.set_output(i, outputs[i]);
}

RF_OP_FAMILY(SingleSequence) {
  Op("ParseSingleSequenceExample(serialized: string, "
     "feature_list_dense_missing_assumed_empty: string, "
     "context_sparse_keys: Ncontext_sparse * string, context_dense_keys: Ncontext_dense * string, "
     "feature_list_sparse_keys: Nfeature_list_sparse * string, "
     "feature_list_dense_keys: Nfeature_list_dense * string, "
     "context_dense_defaults: *Tcontext_dense, debug_name: string; "
     "context_sparse_types: list(type) = [], feature_list_dense_types: list(type) = [], "
     "context_dense_shapes: list(shape) = [], feature_list_sparse_types: list(type) = [], "
     "feature_list_dense_shapes: list(shape) = []) -> "
     "context_sparse_indices: Ncontext_sparse * int64, "
     "context_sparse_values: *context_sparse_types, "
     "context_sparse_shapes: Ncontext_sparse * int64, context_dense_values: *Tcontext_dense, "
     "feature_list_sparse_indices: Nfeature_list_sparse * int64, "
     "feature_list_sparse_values: *feature_list_sparse_types, "
     "feature_list_sparse_shapes: Nfeature_list_sparse * int64, "
     "feature_list_dense_values: *feature_list_dense_types")
      .Expand(ExpandSingleSequence)
      .NoGrad();
}

}  // namespace
}  // namespace rillflow
