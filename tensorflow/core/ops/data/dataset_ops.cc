// The ops that make datasets and take no function.
#include "tensorflow/core/ops/data/family.h"

namespace rillflow::data {
namespace {

Stage BatchOf(Given a) { return Batch(a.Input(), {a.Int("batch_size")}, a.Int("drop_remainder")); }

Stage PaddedBatchOf(Given a) {
  std::vector<Shape> shapes;
  for (const Tensor& sizes : a.List("padded_shapes")) {
    RF_REQUIRE(sizes.rank() == 1, "a padded shape must be a vector, but is ", sizes);
    shapes.emplace_back(sizes.ToInts());
  }
  return PaddedBatch(a.Input(), a.Int("batch_size"), a.Int("drop_remainder"), std::move(shapes),
                     a.List("padding_values"));
}

Stage RebatchOf(Given a) {
  Contents rows = a.Components();
  for (TensorType& row : rows) row.shape = Shape::UnknownRank();
  return Batch(a.Inner(Unbatch(a.Input()), rows), a.Get("batch_sizes").ToInts(),
               a.Int("drop_remainder"));
}

Stage ShuffleOf(Given a) {
  return Shuffle(a.Input(), a.Int("buffer_size"),
                 {a.Int("seed"), a.Int("seed2"), a.attr("reshuffle_each_iteration").as_bool()});
}

// Seeds and caches live in their datasets, so these handles stand for nothing.
void PlaceholderHandle(std::string_view name) {
  Op(StrCat(name, "() -> handle: resource"))
      .Traits(kDistinct)
      .Shape(ScalarOutputs)
      .Cpu([](KernelContext& context) { context.output(); })
      .NoGrad();
}

void Sources() {
  DatasetOp(
      "RangeDataset(start: int64, stop: int64, step: int64; OUTPUTS, "
      "replicate_on_split: bool = false",
      [](Given a) {
        return Range(a.Int("start"), a.Int("stop"), a.Int("step"), a.Components()[0].dtype);
      })
      .Traits(kDistinct);
  DatasetOp(
      "TensorDataset(components: *Toutput_types; output_shapes: list(shape), metadata: string = ''",
      [](Given a) { return Listed(a.List("components"), a.Components().size()); })
      .Traits(kDistinct);
  DatasetOp(
      "TensorSliceDataset(components: *Toutput_types; output_shapes: list(shape), "
      "is_files: bool = false, metadata: string = '', replicate_on_split: bool = false",
      [](Given a) { return Slices(a.List("components")); })
      .Traits(kDistinct);
  DatasetOp("ListDataset(tensors: *Tinput_types; OUTPUTS", [](Given a) {
    return Listed(a.List("tensors"), a.Components().size());
  }).Traits(kDistinct);
  DatasetOp(
      "RandomDatasetV2(seed: int64, seed2: int64, seed_generator: resource; "
      "rerandomize_each_iteration: bool = false, OUTPUTS",
      [](Given a) {
        return RandomNumbers(
            {a.Int("seed"), a.Int("seed2"), a.attr("rerandomize_each_iteration").as_bool()});
      })
      .Traits(kDistinct);
  DatasetOp("RandomDataset(seed: int64, seed2: int64; OUTPUTS", [](Given a) {
    return RandomNumbers({a.Int("seed"), a.Int("seed2")});
  }).Traits(kDistinct);
  PlaceholderHandle("DummySeedGenerator");
  PlaceholderHandle("DummyMemoryCache");
}

void Orderings() {
  DatasetOp("TakeDataset(input_dataset: variant, count: int64; OUTPUTS",
            [](Given a) { return Take(a.Input(), a.Int("count")); });
  DatasetOp("SkipDataset(input_dataset: variant, count: int64; OUTPUTS",
            [](Given a) { return Skip(a.Input(), a.Int("count")); });
  DatasetOp("RepeatDataset(input_dataset: variant, count: int64; OUTPUTS",
            [](Given a) { return Repeat(a.Input(), a.Int("count")); });
  DatasetOp(
      "ShardDataset(input_dataset: variant, num_shards: int64, index: int64; "
      "require_non_empty: bool = false, OUTPUTS",
      [](Given a) {
        if (a.attr("require_non_empty").as_bool())
          Throw(Code::kUnimplemented, "require_non_empty is not supported");
        return Shard(a.Input(), a.Int("num_shards"), a.Int("index"));
      });
  DatasetOp("ConcatenateDataset(input_dataset: variant, another_dataset: variant; OUTPUTS",
            [](Given a) { return Concatenation(a.Input(), a.Input("another_dataset")); });
  DatasetOp("ZipDataset(input_datasets: N * variant; OUTPUTS",
            [](Given a) { return Zip(a.Inputs("input_datasets")); });
  DatasetOp(
      "DirectedInterleaveDataset(selector_input_dataset: variant, data_input_datasets: N * "
      "variant; "
      "output_types: list(type), output_shapes: list(shape), stop_on_empty_dataset: bool = false",
      [](Given a) {
        return Choose(a.Input("selector_input_dataset"), a.Inputs("data_input_datasets"),
                      a.attr("stop_on_empty_dataset").as_bool());
      });
  DatasetOp(
      "ShuffleDatasetV3(input_dataset: variant, buffer_size: int64, seed: int64, seed2: int64, "
      "seed_generator: resource; reshuffle_each_iteration: bool = true, OUTPUTS",
      ShuffleOf)
      .Traits(kDistinct);
}

void Stackings() {
  DatasetOp(
      "BatchDatasetV2(input_dataset: variant, batch_size: int64, drop_remainder: bool; "
      "parallel_copy: bool = false, OUTPUTS",
      BatchOf);
  // One thread copies rows as fast as they come, so parallel calls are batches made ahead.
  DatasetOp(
      "ParallelBatchDataset(input_dataset: variant, batch_size: int64, num_parallel_calls: int64, "
      "drop_remainder: bool; parallel_copy: bool = false, deterministic: string = 'default', "
      "OUTPUTS",
      [](Given a) { return Prefetch(a.Inner(BatchOf(a), a.Components()), a.Parallel().calls); });
  DatasetOp(
      "PaddedBatchDatasetV2(input_dataset: variant, batch_size: int64, padded_shapes: N * int64, "
      "padding_values: *Toutput_types, drop_remainder: bool; parallel_copy: bool = false, "
      "output_shapes: list(shape), metadata: string = ''",
      PaddedBatchOf);
  DatasetOp("UnbatchDataset(input_dataset: variant; OUTPUTS",
            [](Given a) { return Unbatch(a.Input()); });
  DatasetOp(
      "RebatchDatasetV2(input_dataset: variant, batch_sizes: int64, drop_remainder: bool; "
      "output_types: list(type), output_shapes: list(shape)",
      RebatchOf);
  DatasetOp(
      "WindowDataset(input_dataset: variant, size: int64, shift: int64, stride: int64, "
      "drop_remainder: bool; OUTPUTS",
      [](Given a) {
        return Window(a.Input(), a.Int("size"), a.Int("shift"), a.Int("stride"),
                      a.Int("drop_remainder"));
      });
}

RF_OP_FAMILY(Datasets) {
  Sources();
  Orderings();
  Stackings();
  DatasetOp(
      "PrefetchDataset(input_dataset: variant, buffer_size: int64; slack_period: int = 0, "
      "legacy_autotune: bool = true, buffer_size_min: int = 0, OUTPUTS",
      [](Given a) { return Prefetch(a.Input(), a.Int("buffer_size")); });
  DatasetOp("OptionsDataset(input_dataset: variant; serialized_options: string, OUTPUTS",
            [](Given a) { return Unchanged(a.Input()); });
  DatasetOp("UniqueDataset(input_dataset: variant; OUTPUTS",
            [](Given a) { return Unique(a.Input()); });
  DatasetOp(
      "IgnoreErrorsDataset(input_dataset: variant; output_types: list(type), "
      "output_shapes: list(shape), log_warning: bool = false",
      [](Given a) { return IgnoreErrors(a.Input(), a.attr("log_warning").as_bool()); });
  DatasetOp(
      "AssertCardinalityDataset(input_dataset: variant, cardinality: int64; "
      "output_types: list(type), output_shapes: list(shape)",
      [](Given a) { return AssertCardinality(a.Input(), a.Int("cardinality")); });
}

}  // namespace
}  // namespace rillflow::data
