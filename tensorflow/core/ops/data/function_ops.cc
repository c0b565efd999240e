// The ops that make datasets from functions.
#include "tensorflow/core/ops/data/family.h"

namespace rillflow::data {
namespace {

Stage MapOf(Given a) {
  std::optional<Parallelism> parallelism;
  if (a.has("num_parallel_calls")) parallelism = a.Parallel();
  return Map(a.Input(), a.Callable("f"), a.attr("preserve_cardinality").as_bool(), parallelism);
}

// A function whose captures are the input `<name>_other_arguments`.
ElementFunction Named(Given a, std::string_view name, std::string_view end = "_other_arguments") {
  return a.Callable(name, StrCat(name, end));
}

// The inputs and attributes that give an op these functions, and then its other attributes.
std::string WithFunctions(std::initializer_list<std::string_view> names) {
  std::vector<std::string> inputs, attrs;
  for (std::string_view name : names) {
    inputs.push_back(StrCat(name, "_other_arguments: *T", name, "_other_arguments"));
    attrs.push_back(StrCat(name, ": func"));
  }
  return StrCat("(input_dataset: variant, ", StrJoin(inputs), "; ", StrJoin(attrs), ", ");
}

void OneFunctionOp(std::string_view name, std::string_view rest, Stage (*make)(Given)) {
  DatasetOp(StrCat(name, "(input_dataset: variant, other_arguments: *Targuments", rest), make);
}

RF_OP_FAMILY(DatasetsOfFunctions) {
  OneFunctionOp("MapDataset",
                "; f: func, use_inter_op_parallelism: bool = true, "
                "preserve_cardinality: bool = false, force_synchronous: bool = false, OUTPUTS",
                MapOf);
  OneFunctionOp("ParallelMapDatasetV2",
                ", num_parallel_calls: int64; f: func, use_inter_op_parallelism: bool = true, "
                "deterministic: string = 'default', preserve_cardinality: bool = false, "
                "use_unbounded_threadpool: bool = false, OUTPUTS",
                MapOf);
  OneFunctionOp("FilterDataset", "; predicate: func, OUTPUTS",
                [](Given a) { return Filter(a.Input(), a.Callable("predicate")); });
  OneFunctionOp("TakeWhileDataset", "; predicate: func, OUTPUTS",
                [](Given a) { return TakeWhile(a.Input(), a.Callable("predicate")); });
  OneFunctionOp("FlatMapDataset", "; f: func, OUTPUTS",
                [](Given a) { return Interleave(a.Input(), a.Callable("f"), 1, INT64_MAX); });
  OneFunctionOp("InterleaveDataset", ", cycle_length: int64, block_length: int64; f: func, OUTPUTS",
                [](Given a) {
                  return Interleave(a.Input(), a.Callable("f"), a.Int("cycle_length"),
                                    a.Int("block_length"));
                });
  // A dataset is opened as soon as it has a place, so prefetch_input_elements has nothing to add.
  OneFunctionOp("ParallelInterleaveDatasetV4",
                ", cycle_length: int64, block_length: int64, buffer_output_elements: int64, "
                "prefetch_input_elements: int64, num_parallel_calls: int64; f: func, "
                "deterministic: string = 'default', OUTPUTS",
                [](Given a) {
                  return Interleave(a.Input(), a.Callable("f"), a.Int("cycle_length"),
                                    a.Int("block_length"), a.Parallel(),
                                    a.Int("buffer_output_elements"));
                });
  DatasetOp(
      "ScanDataset(input_dataset: variant, initial_state: *Tstate, other_arguments: *Targuments; "
      "f: func, preserve_cardinality: bool = false, use_default_device: bool = true, OUTPUTS",
      [](Given a) { return Scan(a.Input(), a.List("initial_state"), a.Callable("f")); });
  DatasetOp(
      "GeneratorDataset(init_func_other_args: *Tinit_func_args, "
      "next_func_other_args: *Tnext_func_args, finalize_func_other_args: *Tfinalize_func_args; "
      "init_func: func, next_func: func, finalize_func: func, OUTPUTS",
      [](Given a) {
        return Generated(Named(a, "init_func", "_other_args"), Named(a, "next_func", "_other_args"),
                         Named(a, "finalize_func", "_other_args"));
      })
      .Traits(kDistinct);
  DatasetOp(StrCat("GroupByWindowDataset",
                   WithFunctions({"key_func", "reduce_func", "window_size_func"}), "OUTPUTS"),
            [](Given a) {
              return GroupByWindow(a.Input(), Named(a, "key_func"), Named(a, "reduce_func"),
                                   Named(a, "window_size_func"));
            });
  DatasetOp(StrCat("GroupByReducerDataset",
                   WithFunctions({"key_func", "init_func", "reduce_func", "finalize_func"}),
                   "output_types: list(type), output_shapes: list(shape)"),
            [](Given a) {
              return GroupByReducer(a.Input(), Named(a, "key_func"), Named(a, "init_func"),
                                    Named(a, "reduce_func"), Named(a, "finalize_func"));
            })
      .Traits(kDistinct);
}

}  // namespace
}  // namespace rillflow::data
