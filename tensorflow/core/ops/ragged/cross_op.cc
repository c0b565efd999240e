// Every combination of one feature from each input, row by row.
#include <algorithm>

#include "tensorflow/core/ops/ragged/splits.h"
#include "tensorflow/core/platform/fingerprint.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow::ragged {
namespace {

// Which of the op's flat inputs describe one feature.
struct Source {
  char kind;
  int values;
  // The row splits, or the sparse indices.
  int rows = -1;
  int dense_shape = -1;
};

std::vector<Source> Sources(const ShapeContext& context) {
  const std::string& order = context.attr("input_order").as_string();
  const auto count = [&](char kind) -> int { return std::count(order.begin(), order.end(), kind); };
  const int ragged = count('R'), sparse = count('S'), dense = count('D');
  RF_REQUIRE(!order.empty() && ragged + sparse + dense == std::ssize(order) &&
                 2 * ragged + 3 * sparse + dense == context.num_inputs(),
             "input_order '", order, "' must have an R, S or D for each input");
  int next_ragged = 0, next_sparse = 2 * ragged, next_dense = next_sparse + 3 * sparse;
  std::vector<Source> sources;
  for (char kind : order) {
    if (kind == 'R') sources.push_back({kind, next_ragged, next_ragged + ragged});
    if (kind == 'S') {
      sources.push_back({kind, next_sparse + sparse, next_sparse, next_sparse + 2 * sparse});
    }
    if (kind == 'D') sources.push_back({kind, next_dense});
    ++(kind == 'R' ? next_ragged : kind == 'S' ? next_sparse : next_dense);
  }
  return sources;
}

int64_t CheckedRowCount(const ShapeContext& context, const Source& source) {
  const DType dtype = context.dtype(source.values);
  RF_REQUIRE(dtype == DType::kString || dtype == DType::kInt64,
             "features must be strings or int64, not ", dtype);
  const Shape values = WithRank(context.shape(source.values), source.kind == 'D' ? 2 : 1,
                                "the values of a matrix of features");
  if (source.kind == 'D') return values[0];
  RF_REQUIRE(kIndices.contains(context.dtype(source.rows)), "positions must be int32 or int64");
  if (source.kind == 'R') {
    const int64_t size = WithRank(context.shape(source.rows), 1, "row splits")[0];
    return size > 0 ? size - 1 : kUnknownDim;
  }
  MergeShapes(context.shape(source.rows), {values[0], 2}, "the shapes of sparse indices");
  return WithRank(context.ShapeInput(source.dense_shape), 2, "a sparse input")[0];
}

void CrossShape(ShapeContext& context) {
  const bool is_hashed = context.attr("hashed_output").as_bool();
  RF_REQUIRE(context.output_dtype(0) == (is_hashed ? DType::kInt64 : DType::kString),
             "the output is int64 if it is hashed, and else a string");
  RF_REQUIRE(context.attr("num_buckets").as_int() >= 0, "num_buckets must not be negative");
  int64_t rows = kUnknownDim;
  for (const Source& source : Sources(context)) {
    rows = MergeDims(rows, CheckedRowCount(context, source), "the inputs' numbers of rows");
  }
  context.set_output_shape(0, {kUnknownDim});
  context.set_output_shape(1, {AddDims(rows, 1)});
}

Splits SplitsOf(const KernelContext& context, const Source& source, int64_t rows) {
  const Tensor& values = context.input(source.values);
  if (source.kind == 'D') return UniformSplits(rows, values.dim(1));
  const Tensor& positions = context.input(source.rows);
  if (source.kind == 'R') {
    NestedSplits splits = {ReadSplits(positions)};
    RequireConsistent(splits, values.size());
    return std::move(splits[0]);
  }
  return SplitsOfRowIds(ReadInts(positions), /*stride=*/2, rows);
}

// Calls visit(i, value) for each input's value in a row's combination, where the last input varies
// fastest.
void VisitCombination(const NestedSplits& splits, int64_t row, int64_t combination, int64_t count,
                      FunctionRef<void(int, int64_t)> visit) {
  for (size_t i = 0; i < splits.size(); ++i) {
    count /= splits[i][row + 1] - splits[i][row];
    visit(i, splits[i][row] + combination / count);
    combination %= count;
  }
}

void CrossCpu(KernelContext& context) {
  const std::vector<Source> sources = Sources(context);
  const int64_t rows = CheckedRowCount(context, sources[0]);
  NestedSplits splits;
  for (const Source& source : sources) splits.push_back(SplitsOf(context, source, rows));
  Splits starts = {0};
  for (int64_t row = 0; row < rows; ++row) {
    int64_t count = 1;
    for (const Splits& each : splits) count = MultiplyDims(count, each[row + 1] - each[row]);
    starts.push_back(AddDims(starts.back(), count));
  }
  context.set_output(1, IntVector(starts, context.output_dtype(1)));
  const Tensor& output = context.AllocateOutput(0, {starts.back()});
  const uint64_t key = context.attr("hash_key").as_int();
  const uint64_t buckets = context.attr("num_buckets").as_int();
  const auto write = [&](int64_t row, int64_t place) {
    uint64_t hash = key;
    const auto add = [&](int i, int64_t index) {
      const Tensor& values = context.input(sources[i].values);
      const std::string* text =
          values.dtype() == DType::kString ? values.data<std::string>() + index : nullptr;
      if (output.dtype() == DType::kInt64) {
        hash = FingerprintCat64(hash, text ? Fingerprint64(*text) : values.data<int64_t>()[index]);
        return;
      }
      std::string& joined = output.mutable_data<std::string>()[place];
      if (i > 0) joined += "_X_";
      joined += text ? *text : StrCat(values.data<int64_t>()[index]);
    };
    VisitCombination(splits, row, place - starts[row], starts[row + 1] - starts[row], add);
    if (output.dtype() == DType::kInt64) {
      output.mutable_data<int64_t>()[place] = hash % (buckets > 0 ? buckets : INT64_MAX);
    }
  };
  ParallelFor(rows, /*grain=*/64, [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row) {
      for (int64_t place = starts[row]; place < starts[row + 1]; ++place) write(row, place);
    }
  });
}

RF_OP_FAMILY(RaggedCross) {
  Op("RaggedCross(ragged_values: *ragged_values_types, ragged_row_splits: *ragged_splits_types,"
     " sparse_indices: Nsparse * int64, sparse_values: *sparse_values_types,"
     " sparse_shape: Nsparse * int64, dense_inputs: *dense_types; input_order: string,"
     " hashed_output: bool, num_buckets: int, hash_key: int, out_values_type: type,"
     " out_row_splits_type: type)"
     " -> output_values: out_values_type, output_row_splits: out_row_splits_type")
      .Types("out_row_splits_type", kIndices)
      .Shape(CrossShape)
      .Cpu(CrossCpu)
      .NoGrad();
}

}  // namespace
}  // namespace rillflow::ragged
