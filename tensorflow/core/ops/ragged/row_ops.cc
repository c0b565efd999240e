// Ops that make ragged rows: by counting, by gathering, and by filling empty ones.
#include <cmath>

#include "tensorflow/core/framework/element_types.h"
#include "tensorflow/core/ops/checks/checks.h"
#include "tensorflow/core/ops/ragged/splits.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow::ragged {
namespace {

constexpr DTypeSet kRangeTypes = kIndices | kFullFloats | DType::kBFloat16;

void RangeShape(ShapeContext& context) {
  int64_t rows = kUnknownDim;
  bool all_scalars = true;
  for (int i = 0; i < 3; ++i) {
    const Shape& shape = context.shape(i);
    RF_REQUIRE(shape.rank() <= 1, "starts, limits and deltas must be scalars or vectors, not ",
               shape);
    all_scalars &= shape.is_scalar();
    if (shape.rank() == 1) rows = MergeDims(rows, shape[0], "the numbers of rows");
  }
  context.set_output_shape(0, {AddDims(all_scalars ? 1 : rows, 1)});
  context.set_output_shape(1, {kUnknownDim});
}

template <typename T>
int64_t RangeLength(T start, T limit, T delta) {
  RF_REQUIRE(delta != 0, "Requires delta != 0");
  if (delta > 0 ? limit <= start : limit >= start) return 0;
  if constexpr (std::is_integral_v<T>) {
    const auto distance = [](uint64_t a, uint64_t b, bool rises) { return rises ? b - a : a - b; };
    const uint64_t steps = (distance(start, limit, delta > 0) - 1) / distance(0, delta, delta > 0);
    RF_REQUIRE(steps < INT64_MAX, "the range from ", start, " to ", limit, " is too long");
    return steps + 1;
  } else {
    const double count = std::ceil(std::abs((limit - start) / delta));
    RF_REQUIRE(count < 9e18, "the range from ", start, " to ", limit, " by ", delta,
               " has no length that can be stored");
    return count;
  }
}

void RangeCpu(KernelContext& context) {
  const int64_t rows = context.output_shape(0)[0] - 1;
  VisitDType<kRangeTypes>(context.dtype(0), [&]<typename T>() {
    // Unsigned steps wrap around, where signed ones would be undefined.
    using Number = std::conditional_t<std::is_integral_v<T>, uint64_t, Widened<T>>;
    const auto at = [&](int input, int64_t row) -> Widened<T> {
      return context.input(input).data<T>()[context.input(input).rank() ? row : 0];
    };
    Splits splits = {0};
    for (int64_t row = 0; row < rows; ++row) {
      splits.push_back(AddDims(splits.back(), RangeLength(at(0, row), at(1, row), at(2, row))));
    }
    context.set_output(0, IntVector(splits, context.output_dtype(0)));
    T* values = context.AllocateOutput(1, {splits.back()}).mutable_data<T>();
    ParallelFor(rows, GrainForCost(splits.back() / (rows + 1)), [&](int64_t begin, int64_t end) {
      for (int64_t row = begin; row < end; ++row) {
        const Number start = at(0, row), delta = at(2, row);
        const int64_t length = splits[row + 1] - splits[row];
        T* out = values + splits[row];
        for (int64_t i = 0; i < length; ++i) out[i] = static_cast<T>(start + i * delta);
      }
    });
  });
}

void GatherShape(ShapeContext& context) {
  const int depth = context.num_inputs() - 2, output_depth = context.num_outputs() - 1;
  RF_REQUIRE(depth >= 1, "the params must have at least one ragged axis");
  RequireRaggedShapes(context, depth);
  RF_REQUIRE(output_depth + 1 >= depth, "OUTPUT_RAGGED_RANK must be at least ", depth - 1);
  const Shape indices = WithRank(context.shape(depth + 1), output_depth + 1 - depth, "indices");
  for (int i = 0; i < output_depth; ++i) context.set_output_shape(i, {kUnknownDim});
  if (indices.rank() > 0) context.set_output_shape(0, {AddDims(indices[0], 1)});
  context.set_output_shape(output_depth, Concatenate({kUnknownDim}, context.shape(depth).Slice(1)));
}

void GatherCpu(KernelContext& context) {
  const int depth = context.num_inputs() - 2;
  const NestedSplits from = ReadNestedSplits(context, depth);
  const Tensor &values = context.input(depth), &indices = context.input(depth + 1);
  NestedSplits to = SplitsOfAxes(indices.shape());
  const size_t outer = to.size();
  to.resize(outer + depth, Splits{0});
  // For each index, where its values begin, and where they go.
  std::vector<int64_t> sources = ReadInts(indices), targets = {0};
  for (int64_t& begin : sources) {
    RF_REQUIRE(begin >= 0 && begin < RowCount(from[0]), "the index ", begin, " is not in [0, ",
               RowCount(from[0]), ")");
    int64_t end = begin + 1;
    for (int level = 0; level < depth; ++level) {
      AppendRows(from[level], begin, end, to[outer + level]);
      begin = from[level][begin], end = from[level][end];
    }
    targets.push_back(to.back().back());
  }
  if (indices.rank() == 0) to.erase(to.begin());
  WriteNestedSplits(context, to);
  const Shape inner = values.shape().Slice(1);
  const Tensor& output = context.AllocateOutput(to.size(), Concatenate({targets.back()}, inner));
  const int64_t width = inner.num_elements(), count = sources.size();
  ParallelFor(count, GrainForCost(output.size() / (count + 1)), [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      CopyRows(values, sources[i], output, targets[i], targets[i + 1] - targets[i], width);
    }
  });
}

void GatherGrad(GradContext& context) {
  const int depth = context.num_inputs() - 2, last = context.num_outputs() - 1;
  // Gathering the values' own numbers tells where each result came from.
  Values inputs;
  for (int i = 0; i < context.num_inputs(); ++i) inputs.push_back(context.input(i));
  const Value count = SizeOf(inputs[depth], 0, DType::kInt64);
  inputs[depth] = Call("Range", {Int(0, DType::kInt64), count, Int(1, DType::kInt64)});
  const Value sources = Apply("RaggedGather", inputs, {{"OUTPUT_RAGGED_RANK", last}})[last];
  context.set(depth, {context.grad(last), sources, context.ShapeOfInput(depth, DType::kInt64)});
}

void FillShape(ShapeContext& context) {
  const Shape rowids = WithRank(context.shape(0), 1, "value_rowids");
  const Shape values = MergeShapes(rowids, context.shape(1), "value_rowids and values");
  RequireScalars(context, 3);
  context.set_output_shape(0, {kUnknownDim});
  context.set_output_shape(1, {kUnknownDim});
  context.set_output_shape(2, {CountInput(context, 2)});
  context.set_output_shape(3, values);
}

void FillCpu(KernelContext& context) {
  const std::vector<int64_t> rowids = ReadInts(context.input(0));
  bool* is_empty = context.output(2).mutable_data<bool>();
  const int64_t rows = context.output(2).size();
  RequireRoom(rows, 4 * sizeof(int64_t));
  // First each row's length, and then where its next value goes.
  std::vector<int64_t> next(rows), filled_rowids;
  for (int64_t row : rowids) {
    RF_REQUIRE(row >= 0 && row < rows, "the row ", row, " is not in [0, ", rows, ")");
    ++next[row];
  }
  for (int64_t row = 0; row < rows; ++row) {
    is_empty[row] = next[row] == 0;
    const int64_t start = filled_rowids.size();
    filled_rowids.resize(start + next[row] + is_empty[row], row);
    next[row] = start;
  }
  context.set_output(0, IntVector(filled_rowids, DType::kInt64));
  const Tensor& filled = context.AllocateOutput(1, {std::ssize(filled_rowids)});
  for (int64_t row = 0; row < rows; ++row) {
    if (is_empty[row]) CopyRows(context.input(3), 0, filled, next[row], 1, 1);
  }
  int64_t* places = context.output(3).mutable_data<int64_t>();
  for (size_t i = 0; i < rowids.size(); ++i) {
    places[i] = next[rowids[i]]++;
    CopyRows(context.input(1), i, filled, places[i], 1, 1);
  }
}

void FillGrad(GradContext& context) {
  const Values parts = Apply("RaggedFillEmptyRowsGrad", {context.output(3), context.grad(1)});
  context.set(1, parts[0]);
  context.set(3, parts[1]);
}

void FillGradShape(ShapeContext& context) {
  context.set_output_shape(0, WithRank(context.shape(0), 1, "reverse_index_map"));
  WithRank(context.shape(1), 1, "grad_values");
  context.set_output_shape(1, {});
}

void FillGradExpansion(ExpandContext& context) {
  const Value &places = context.input(0), &grad = context.input(1);
  const Value of_values = Call("GatherV2", {grad, places, Int(0)});
  const Value rows = Reshape(places, Dims{-1, 1});
  context.set_output(0, of_values);
  context.set_output(1, Sum(Call("TensorScatterUpdate", {grad, rows, ZerosLike(of_values)}), {0}));
}

RF_OP_FAMILY(RaggedRows) {
  Op("RaggedRange(starts: T, limits: T, deltas: T; Tsplits: type = int64)"
     " -> rt_nested_splits: Tsplits, rt_dense_values: T")
      .Types("T", kRangeTypes)
      .Types("Tsplits", kIndices)
      .Shape(RangeShape)
      .Cpu(RangeCpu)
      .NoGrad();
  Op("RaggedGather(params_nested_splits: PARAMS_RAGGED_RANK * Tsplits,"
     " params_dense_values: Tvalues, indices: Tindices; OUTPUT_RAGGED_RANK: int)"
     " -> output_nested_splits: OUTPUT_RAGGED_RANK * Tsplits, output_dense_values: Tvalues")
      .Types("Tsplits", kIndices)
      .Types("Tindices", kIndices)
      .Shape(GatherShape)
      .Cpu(GatherCpu)
      .Grad(GatherGrad, kSaveInputs);
  Op("RaggedFillEmptyRows(value_rowids: int64, values: T, nrows: int64, default_value: T)"
     " -> output_value_rowids: int64, output_values: T, empty_row_indicator: bool,"
     " reverse_index_map: int64")
      .Shape(FillShape)
      .Cpu(FillCpu)
      .Grad(FillGrad, SaveOutput(3));
  Op("RaggedFillEmptyRowsGrad(reverse_index_map: int64, grad_values: T)"
     " -> d_values: T, d_default_value: T")
      .Types("T", kNumeric)
      .Shape(FillGradShape)
      .Expand(FillGradExpansion);
}

}  // namespace
}  // namespace rillflow::ragged
