// Counting how often each integer occurs, where the input or the result is sparse.
#include <algorithm>

#include "tensorflow/core/kernels/cpu/reduction/segment.h"
#include "tensorflow/core/ops/checks/checks.h"
#include "tensorflow/core/ops/sparse/family.h"

namespace rillflow::sparse {
namespace {

constexpr DTypeSet kCounts = kIndices | kFullFloats;

// What is counted. Without `rows`, all values are counted together.
struct Sample {
  Tensor values;
  Tensor weights;
  std::optional<Positions> rows;
  int64_t num_rows = 0;
};

// The counts of the values below `limit`, in a tensor as wide as the largest of them needs.
Entries Count(const Sample& sample, int64_t limit, bool is_binary) {
  const Tensor values = Converted(sample.values, DType::kInt64);
  const DType dtype = sample.weights.dtype();
  const bool is_weighted = sample.weights.size() > 0;
  RF_REQUIRE(!is_weighted || sample.weights.shape() == values.shape(),
             "weights must be empty or have the values' shape ", values.shape(), ", but have ",
             sample.weights.shape());
  Positions kept, bins;
  int64_t width = 1;
  for (int64_t i = 0; i < values.size(); ++i) {
    const int64_t value = values.data<int64_t>()[i];
    RF_REQUIRE(value >= 0, "the values must not be negative, but one is ", value);
    if (value >= limit) continue;
    kept.push_back(i);
    if (sample.rows) bins.push_back((*sample.rows)[i]);
    bins.push_back(value);
    width = std::max(width, value + 1);
  }
  const Dims shape = sample.rows ? Dims{sample.num_rows, width} : Dims{width};
  const Tensor indices = AsVector(bins).Reshaped({std::ssize(kept), shape.size()});
  const Groups groups(indices, FirstColumns(shape.size()));
  Tensor counts(is_weighted && !is_binary ? dtype : DType::kInt64, {groups.size()});
  if (is_weighted && !is_binary) {
    ReduceSegments(Reducer::kSum, TakeRows(sample.weights.Reshaped({values.size()}), kept),
                   groups.Ids(), EmptySegment::kZero, counts);
  } else {
    for (int64_t i = 0; i < groups.size(); ++i) {
      counts.mutable_data<int64_t>()[i] = is_binary ? 1 : groups[i].size();
    }
  }
  return {TakeRows(indices, groups.Leaders()), Converted(counts, dtype), shape};
}

Sample DenseSample(const KernelContext& context) {
  Sample sample{context.input(0), context.input(1)};
  if (sample.values.rank() == 1) return sample;
  sample.num_rows = sample.values.dim(0);
  Positions& rows = sample.rows.emplace(sample.values.size());
  for (int64_t i = 0; i < sample.values.size(); ++i) rows[i] = i / sample.values.dim(1);
  return sample;
}

// The weights are the last input.
Sample SparseSample(const KernelContext& context) {
  const Entries entries = ReadEntries(context).RequireInBounds();
  Sample sample{entries.values, context.input(context.num_inputs() - 1)};
  if (entries.rank() == 1) return sample;
  sample.num_rows = entries.shape[0];
  Positions& rows = sample.rows.emplace(entries.size());
  for (int64_t i = 0; i < entries.size(); ++i) rows[i] = entries[i][0];
  return sample;
}

int64_t DenseRank(const ShapeContext& context) {
  const Shape& shape = context.shape(0);
  RF_REQUIRE(shape.rank() != 0 && shape.rank() <= 2,
             "the values must be a vector or a matrix, but have shape ", shape);
  return shape.rank();
}

int64_t SparseRank(const ShapeContext& context) {
  const int64_t rank = CheckParts(context).rank;
  RF_REQUIRE(rank != 0, "the sparse tensor must have an axis, but is a scalar");
  return std::min<int64_t>(rank, 2);
}

void CountOp(std::string_view kind, std::string_view inputs, int64_t (*rank)(const ShapeContext&),
             Sample (*read)(const KernelContext&)) {
  Op(StrCat(kind, "CountSparseOutput(", inputs,
            ", weights: output_type; binary_output: bool, minlength: int = -1, maxlength: int = -1)"
            " -> output_indices: int64, output_values: output_type, output_dense_shape: int64"))
      .Types("T", kIndices)
      .Types("output_type", kCounts)
      .Shape([rank](ShapeContext& context) { SetPartShapes(context, {.rank = rank(context)}); })
      .Cpu([read](KernelContext& context) {
        const int64_t least = context.attr("minlength").as_int();
        const int64_t most = context.attr("maxlength").as_int();
        Entries counts = Count(read(context), most < 0 ? INT64_MAX : most,
                               context.attr("binary_output").as_bool());
        counts.shape.back() = most < 0 ? std::max(counts.shape.back(), least) : most;
        WriteEntries(context, counts);
      });
}

void BincountShape(ShapeContext& context) {
  const int64_t rank = SparseRank(context);
  const int64_t size = CountInput(context, 3);
  if (rank < 0) return;
  const Shape rows = context.ShapeInput(2, "dense_shape");
  context.set_output_shape(0, rank == 1 ? Shape{size} : Shape{rows.dim(0), size});
}

void BincountCpu(KernelContext& context) {
  const Shape& shape = context.output_shape(0);
  const Entries counts =
      Count(SparseSample(context), shape.dim(-1), context.attr("binary_output").as_bool());
  context.set_output(
      0, Compute("SparseToDense", {counts.indices, AsVector(shape.dims()), counts.values,
                                   Tensor::Scalar(counts.values.dtype(), 0)}));
}

RF_OP_FAMILY(SparseCounts) {
  CountOp("Dense", "values: T", DenseRank, DenseSample);
  CountOp("Sparse", "indices: int64, values: T, dense_shape: int64", SparseRank, SparseSample);
  Op("SparseBincount(indices: int64, values: Tidx, dense_shape: int64, size: Tidx, weights: T;"
     " binary_output: bool = false) -> output: T")
      .Types("Tidx", kIndices)
      .Types("T", kCounts)
      .Shape(BincountShape)
      .Cpu(BincountCpu);
}

}  // namespace
}  // namespace rillflow::sparse
