// The ops that parse examples. They differ in where they take the features' keys from.
#include <algorithm>

#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/ops/parsing/example_parser.h"
#include "tensorflow/core/ops/parsing/feature_values.h"

namespace rillflow {
namespace {

// The names of the attributes that describe one group of outputs. Old ops have no ragged ones.
struct Group {
  const char *sparse_count, *sparse_types, *dense_shapes, *ragged_types, *split_types;
  // For feature lists, which have no defaults to tell them.
  const char* dense_types = nullptr;
};
constexpr Group kOldFeatures = {"Nsparse", "sparse_types", "dense_shapes"};
constexpr Group kSingleFeatures = {"num_sparse", "sparse_types", "dense_shapes"};
constexpr Group kFeatures = {"num_sparse", "sparse_types", "dense_shapes", "ragged_value_types",
                             "ragged_split_types"};
constexpr Group kContext = {"Ncontext_sparse", "context_sparse_types", "context_dense_shapes",
                            "context_ragged_value_types", "context_ragged_split_types"};
constexpr Group kLists = {"Nfeature_list_sparse",
                          "feature_list_sparse_types",
                          "feature_list_dense_shapes",
                          "feature_list_ragged_value_types",
                          "feature_list_ragged_split_types",
                          "feature_list_dense_types"};

constexpr Group kOldContext = {kContext.sparse_count, kContext.sparse_types, kContext.dense_shapes};
constexpr Group kOldLists = {.sparse_count = kLists.sparse_count,
                             .sparse_types = kLists.sparse_types,
                             .dense_shapes = kLists.dense_shapes,
                             .dense_types = kLists.dense_types};

int Length(const OpContext& context, const char* name) {
  return name ? context.attr(name).as_list().size() : 0;
}

void RequireCount(int64_t count, std::string_view what, int64_t wanted) {
  RF_REQUIRE(count == wanted, "expected ", wanted, " ", what, ", but got ", count);
}

// The features of a group whose outputs start at `output`, which then moves past them. The
// defaults are the op's last inputs, from `first_default` on.
WantedFeatures Describe(const ShapeContext& context, const Group& group, int first_default,
                        int& output) {
  const bool is_list = group.dense_types;
  const int sparse = Length(context, group.sparse_types);
  const int ragged = Length(context, group.ragged_types);
  const auto shapes = context.attr(group.dense_shapes).as_list();
  const int dense = shapes.size();
  // Only in the oldest op does the count follow from the inputs, which its caller checks.
  if (&group != &kOldFeatures) {
    RequireCount(context.attr(group.sparse_count).as_int(), "sparse features", sparse);
  }
  RequireCount(Length(context, group.split_types), "ragged split types", ragged);
  RequireCount(is_list ? Length(context, group.dense_types) : context.num_inputs() - first_default,
               is_list ? "dense types" : "dense defaults", dense);
  if (is_list) RequireCount(context.attr("Nfeature_list_dense").as_int(), "dense features", dense);

  WantedFeatures wanted;
  wanted.reserve(sparse + dense + ragged);
  auto add = [&](FeatureLayout layout, int count, int parts, int values_part) {
    for (int i = 0; i < count; ++i) {
      const DType dtype = context.output_dtype(output + values_part * count + i);
      wanted.push_back({layout, dtype, output + i, count});
    }
    output += parts * count;
  };
  add(FeatureLayout::kSparse, sparse, 3, 1);
  add(FeatureLayout::kDense, dense, 1 + is_list, 0);
  add(FeatureLayout::kRagged, ragged, 2 + is_list, 0);
  for (int i = 0; i < dense; ++i) {
    wanted[sparse + i].shape = &shapes[i].as_shape();
    if (!is_list) wanted[sparse + i].fallback = context.constant(first_default + i);
  }
  return wanted;
}

void CheckDense(const Shape& shape, const Tensor* fallback, bool may_be_padded) {
  const bool is_padded = may_be_padded && shape.rank() > 0 && shape[0] == kUnknownDim;
  RF_REQUIRE(shape.Slice(is_padded).num_elements() > 0,
             "a dense feature's sizes must be known and above 0, but its shape is ", shape);
  if (!fallback) return;
  RF_REQUIRE(
      is_padded ? fallback->size() == 1 : fallback->size() == 0 || fallback->shape() == shape,
      "a default of shape ", fallback->shape(), " does not fit a feature of shape ", shape);
}

void SetShapes(ShapeContext& context, const WantedFeatures& wanted, bool is_list) {
  const Shape& batch = context.shape(0);
  const Shape rows = is_list ? Concatenate(batch, {kUnknownDim}) : batch;
  for (const WantedFeature& feature : wanted) {
    auto set = [&](int part, Shape shape) {
      context.set_output_shape(feature.output + part * feature.output_step, std::move(shape));
    };
    if (feature.layout == FeatureLayout::kDense) {
      CheckDense(*feature.shape, feature.fallback, !is_list);
      set(0, Concatenate(rows, *feature.shape));
      if (is_list) set(1, batch);
    } else if (feature.layout == FeatureLayout::kSparse) {
      const int64_t rank = rows.has_rank() ? rows.rank() + 1 : kUnknownDim;
      set(0, {kUnknownDim, rank});
      set(1, {kUnknownDim});
      set(2, {rank});
    } else {
      set(0, {kUnknownDim});
      set(1, {AddDims(batch.num_elements(), 1)});
      if (is_list) set(2, {kUnknownDim});
    }
  }
}

void CheckSerialized(const ShapeContext& context) {
  RF_REQUIRE(context.shape(0).rank() <= 1,
             "serialized must be a scalar or a vector, but has shape ", context.shape(0));
  RF_REQUIRE(context.shape(1).num_elements() == 0 || Compatible(context.shape(0), context.shape(1)),
             "the names must have the shape of serialized, ", context.shape(0), ", but have ",
             context.shape(1));
}

// Takes the sparse, the dense and the ragged keys from three inputs, from `input` on.
void ReadKeys(const KernelContext& context, int input, WantedFeatures& wanted) {
  auto next = wanted.begin();
  for (auto layout : {FeatureLayout::kSparse, FeatureLayout::kDense, FeatureLayout::kRagged}) {
    const Tensor& keys = context.input(input++);
    int64_t count = 0;
    for (; next != wanted.end() && next->layout == layout; ++next, ++count) {
      if (count < keys.size()) next->key = keys.data<std::string>()[count];
    }
    RequireCount(keys.size(), "keys", count);
  }
}

WantedFeatures DescribeAll(const ShapeContext& context, const Group& group, int first_default) {
  int output = 0;
  return Describe(context, group, first_default, output);
}

void ExampleShape(ShapeContext& context) {
  CheckSerialized(context);
  SetShapes(context, DescribeAll(context, kFeatures, 5), false);
}

void ExampleCpu(KernelContext& context) {
  WantedFeatures wanted = DescribeAll(context, kFeatures, 5);
  ReadKeys(context, 2, wanted);
  ParseExamples(context, &context.input(1), wanted);
}

// Each key is an input of its own.
WantedFeatures DescribeOld(const ShapeContext& context) {
  const Dims counts = context.op().InputCounts(context.attrs(), context.num_inputs());
  RequireCount(counts[2], "sparse keys", Length(context, "sparse_types"));
  RequireCount(counts[3], "dense keys", counts[4]);
  return DescribeAll(context, kOldFeatures, context.num_inputs() - counts[4]);
}

void OldExampleShape(ShapeContext& context) {
  WithRank(context.shape(0), 1, "serialized");
  CheckSerialized(context);
  const WantedFeatures wanted = DescribeOld(context);
  for (size_t i = 0; i < wanted.size(); ++i) WithRank(context.shape(2 + i), 0, "a key");
  SetShapes(context, wanted, false);
}

void OldExampleCpu(KernelContext& context) {
  WantedFeatures wanted = DescribeOld(context);
  for (size_t i = 0; i < wanted.size(); ++i) {
    wanted[i].key = *context.input(2 + i).data<std::string>();
  }
  ParseExamples(context, &context.input(1), wanted);
}

// Takes the keys from the attributes whose names start with `prefix`.
void ReadKeyAttributes(const OpContext& context, const std::string& prefix,
                       WantedFeatures& wanted) {
  auto next = wanted.begin();
  for (auto layout : {FeatureLayout::kSparse, FeatureLayout::kDense}) {
    const std::string name =
        prefix + (layout == FeatureLayout::kDense ? "dense_keys" : "sparse_keys");
    const auto keys = context.attr(name).as_list();
    RequireCount(keys.size(), name, std::ranges::count(wanted, layout, &WantedFeature::layout));
    for (const AttrValue& key : keys) next++->key = key.as_string();
  }
}

void SingleExampleShape(ShapeContext& context) {
  WithRank(context.shape(0), 0, "serialized");
  SetShapes(context, DescribeAll(context, kSingleFeatures, 1), false);
}

void SingleExampleCpu(KernelContext& context) {
  WantedFeatures wanted = DescribeAll(context, kSingleFeatures, 1);
  ReadKeyAttributes(context, "", wanted);
  ParseExamples(context, nullptr, wanted);
}

std::pair<WantedFeatures, WantedFeatures> DescribeSequence(const ShapeContext& context) {
  int output = 0;
  if (context.op().FindAttr(kContext.ragged_types) < 0) {
    return {Describe(context, kOldContext, 2, output), Describe(context, kOldLists, 2, output)};
  }
  return {Describe(context, kContext, 9, output), Describe(context, kLists, 9, output)};
}

void SequenceShape(ShapeContext& context) {
  CheckSerialized(context);
  const auto [features, lists] = DescribeSequence(context);
  SetShapes(context, features, false);
  SetShapes(context, lists, true);
}

void SequenceCpu(KernelContext& context) {
  auto [features, lists] = DescribeSequence(context);
  ReadKeys(context, 2, features);
  ReadKeys(context, 5, lists);
  RequireCount(context.input(8).size(), "flags for missing feature lists", context.input(6).size());
  const bool* may_be_missing = context.input(8).data<bool>();
  for (WantedFeature& list : lists) {
    if (list.layout == FeatureLayout::kDense) list.may_be_missing = *may_be_missing++;
  }
  ParseExamples(context, &context.input(1), features, lists);
}

void OldSequenceCpu(KernelContext& context) {
  auto [features, lists] = DescribeSequence(context);
  ReadKeyAttributes(context, "context_", features);
  ReadKeyAttributes(context, "feature_list_", lists);
  for (const AttrValue& key : context.attr("feature_list_dense_missing_assumed_empty").as_list()) {
    for (WantedFeature& list : lists) list.may_be_missing |= list.key == key.as_string();
  }
  ParseExamples(context, &context.input(1), features, lists);
}

// Every list of types in these ops is of row splits or of features' values.
void ParserOp(const std::string& signature, ShapeFunction shape, Kernel kernel) {
  OpDef& op = Op(signature).Shape(std::move(shape)).Cpu(std::move(kernel)).NoGrad();
  for (const AttrDef& attr : op.attrs) {
    if (attr.kind != AttrKind::kType) continue;
    op.Types(attr.name, attr.name.ends_with("split_types") ? kIndices : kFeatureTypes);
  }
}

// The sparse and dense outputs of a group.
std::string Outputs(std::string_view prefix, const Group& group, std::string_view dense_types) {
  return StrCat(prefix, "sparse_indices: ", group.sparse_count, " * int64, ", prefix,
                "sparse_values: *", group.sparse_types, ", ", prefix,
                "sparse_shapes: ", group.sparse_count, " * int64, ", prefix, "dense_values: *",
                dense_types);
}

RF_OP_FAMILY(Examples) {
  ParserOp(
      "ParseExample(serialized: string, names: string, sparse_keys: Nsparse * string, "
      "dense_keys: Ndense * string, dense_defaults: *Tdense; sparse_types: list(type), "
      "dense_shapes: list(shape)) -> " +
          Outputs("", kOldFeatures, "Tdense"),
      OldExampleShape, OldExampleCpu);
  ParserOp(
      "ParseSingleExample(serialized: string, dense_defaults: *Tdense; num_sparse: int, "
      "sparse_keys: list(string), dense_keys: list(string), sparse_types: list(type), "
      "dense_shapes: list(shape)) -> " +
          Outputs("", kSingleFeatures, "Tdense"),
      SingleExampleShape, SingleExampleCpu);
  ParserOp(
      "ParseExampleV2(serialized: string, names: string, sparse_keys: string, "
      "dense_keys: string, ragged_keys: string, dense_defaults: *Tdense; num_sparse: int, "
      "sparse_types: list(type), ragged_value_types: list(type), "
      "ragged_split_types: list(type), dense_shapes: list(shape)) -> " +
          Outputs("", kFeatures, "Tdense") +
          ", ragged_values: *ragged_value_types, ragged_row_splits: *ragged_split_types",
      ExampleShape, ExampleCpu);
  const std::string sequence_attributes =
      "Ncontext_sparse: int = 0, context_sparse_types: list(type) = [], "
      "context_dense_shapes: list(shape) = [], Nfeature_list_sparse: int = 0, "
      "Nfeature_list_dense: int = 0, feature_list_dense_types: list(type) = [], "
      "feature_list_sparse_types: list(type) = [], feature_list_dense_shapes: list(shape) = []) "
      "-> " +
      Outputs("context_", kContext, "Tcontext_dense") + ", ";
  const std::string list_outputs = Outputs("feature_list_", kLists, kLists.dense_types) +
                                   ", feature_list_dense_lengths: Nfeature_list_dense * int64";
  ParserOp(
      "ParseSequenceExample(serialized: string, debug_name: string, "
      "context_dense_defaults: *Tcontext_dense; "
      "feature_list_dense_missing_assumed_empty: list(string), context_sparse_keys: list(string), "
      "context_dense_keys: list(string), feature_list_sparse_keys: list(string), "
      "feature_list_dense_keys: list(string), Ncontext_dense: int = 0, " +
          sequence_attributes + list_outputs,
      SequenceShape, OldSequenceCpu);
  ParserOp(
      "ParseSequenceExampleV2(serialized: string, debug_name: string, context_sparse_keys: string, "
      "context_dense_keys: string, context_ragged_keys: string, feature_list_sparse_keys: string, "
      "feature_list_dense_keys: string, feature_list_ragged_keys: string, "
      "feature_list_dense_missing_assumed_empty: bool, context_dense_defaults: *Tcontext_dense; "
      "context_ragged_value_types: list(type) = [], context_ragged_split_types: list(type) = [], "
      "feature_list_ragged_value_types: list(type) = [], "
      "feature_list_ragged_split_types: list(type) = [], " +
          sequence_attributes +
          "context_ragged_values: *context_ragged_value_types, "
          "context_ragged_row_splits: *context_ragged_split_types, " +
          list_outputs +
          ", feature_list_ragged_values: *feature_list_ragged_value_types, "
          "feature_list_ragged_outer_splits: *feature_list_ragged_split_types, "
          "feature_list_ragged_inner_splits: *feature_list_ragged_split_types",
      SequenceShape, SequenceCpu);
}

}  // namespace
}  // namespace rillflow
