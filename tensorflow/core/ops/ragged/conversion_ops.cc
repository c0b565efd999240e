// Ragged tensors as padded dense tensors, and as sparse ones.
#include <algorithm>

#include "tensorflow/core/ops/nested/run_kernel.h"
#include "tensorflow/core/ops/ragged/splits.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow::ragged {
namespace {

constexpr int kFirstPartition = 3;

bool StartsWithRowCount(const OpContext& context) {
  return context.attr("row_partition_types").as_list()[0].as_string() == "FIRST_DIM_SIZE";
}

// The number of partitioned axes, after checking the partitions' kinds and ranks.
int CheckedDepth(const ShapeContext& context) {
  const auto kinds = context.attr("row_partition_types").as_list();
  const int count = context.num_inputs() - kFirstPartition;
  RF_REQUIRE(count > 0 && std::ssize(kinds) == count, "there are ", count, " partitions but ",
             kinds.size(), " row_partition_types");
  const bool has_row_count = StartsWithRowCount(context);
  RF_REQUIRE(count > has_row_count, "there must be a partition after FIRST_DIM_SIZE");
  if (has_row_count) WithRank(context.shape(kFirstPartition), 0, "the first axis's size");
  for (int i = has_row_count; i < count; ++i) {
    const std::string& kind = kinds[i].as_string();
    RF_REQUIRE(kind == "ROW_SPLITS" || (kind == "VALUE_ROWIDS" && i > 0), "partition ", i,
               " cannot be of the kind '", kind, "'");
    WithRank(context.shape(kFirstPartition + i), 1, "a partition");
  }
  return count - has_row_count;
}

void ToTensorShape(ShapeContext& context) {
  const int depth = CheckedDepth(context);
  RequireMinRank(context.shape(1), 1, "values");
  const Shape inner = context.shape(1).Slice(1), &padding = context.shape(2);
  RF_REQUIRE(!inner.has_rank() || (padding.rank() <= inner.rank() &&
                                   Compatible(BroadcastShapes(padding, inner), inner)),
             "default_value of shape ", padding, " must broadcast to a value's shape ", inner);
  Shape shape = Concatenate(Shape::UnknownDims(depth + 1), inner);
  RF_REQUIRE(context.shape(0).rank() <= 1, "shape must be a vector, not ", context.shape(0));
  if (auto sizes = context.PartialIntsInput(0); sizes && context.shape(0).rank() == 1) {
    for (int64_t& size : *sizes) {
      RF_REQUIRE(size >= -1 || !context.constant(0), "shape cannot hold the size ", size);
      size = std::max(size, kUnknownDim);
    }
    shape = MergeShapes(shape, *sizes, "the ragged tensor's shape and the one that is asked for");
  }
  context.set_output_shape(0, shape);
}

NestedSplits ReadPartitions(const KernelContext& context) {
  const auto kinds = context.attr("row_partition_types").as_list();
  NestedSplits splits;
  for (size_t i = StartsWithRowCount(context); i < kinds.size(); ++i) {
    const Tensor& partition = context.input(kFirstPartition + i);
    if (kinds[i].as_string() == "ROW_SPLITS") {
      splits.push_back(ReadSplits(partition));
    } else {
      const Tensor& first = context.input(kFirstPartition);
      splits.push_back(SplitsOfRowIds(ReadInts(partition), 1,
                                      splits.empty() ? first.IntAt(0) : splits.back().back()));
    }
  }
  RequireConsistent(splits, context.input(1).dim(0));
  return splits;
}

// The size of the first axis, and then of the longest row at each level.
Dims BoundingSizes(const NestedSplits& splits) {
  Dims sizes = {RowCount(splits[0])};
  for (const Splits& level : splits) {
    int64_t longest = 0;
    for (size_t i = 1; i < level.size(); ++i) longest = std::max(longest, level[i] - level[i - 1]);
    sizes.push_back(longest);
  }
  return sizes;
}

void ToTensorCpu(KernelContext& context) {
  const NestedSplits splits = ReadPartitions(context);
  const int depth = splits.size();
  Shape shape = context.output_shape(0);
  const Dims bounds = BoundingSizes(splits);
  for (int axis = 0; axis <= depth; ++axis) {
    if (shape[axis] == kUnknownDim) shape[axis] = bounds[axis];
  }
  const Tensor& output = context.AllocateOutput(0, shape);
  if (output.size() == 0) return;
  const Tensor padding = nested::Compute(
      "BroadcastTo", {context.input(2), Tensor::Ints(shape.Slice(depth).dims(), DType::kInt64)});
  const int64_t length = shape[depth], width = padding.size() / length;
  const Dims strides = Strides(shape.Slice(0, depth).dims());
  const int64_t rows = output.size() / padding.size();
  ParallelFor(rows, GrainForCost(padding.size()), [&](int64_t first, int64_t last) {
    for (int64_t row = first; row < last; ++row) {
      // Follows the row's coordinates down the levels, until one is out of range.
      int64_t begin = 0, end = bounds[0];
      for (int level = 0; level < depth; ++level) {
        const int64_t item = begin + row / strides[level] % shape[level];
        const bool exists = item < end;
        begin = exists ? splits[level][item] : 0, end = exists ? splits[level][item + 1] : 0;
      }
      const int64_t kept = std::min(end - begin, length);
      CopyRows(context.input(1), begin, output, row * length, kept, width);
      CopyRows(padding, 0, output, row * length + kept, length - kept, width);
    }
  });
}

void ToTensorGrad(GradContext& context) {
  const auto pad = [&](const Value& shape, const Value& values, const Value& padding) {
    Values inputs = {shape, values, padding};
    for (int i = kFirstPartition; i < context.num_inputs(); ++i) inputs.push_back(context.input(i));
    return Call("RaggedTensorToTensor", inputs,
                {{"row_partition_types", context.attr("row_partition_types")}});
  };
  const Value grad = context.grad(), shape = ShapeOf(grad, DType::kInt64);
  if (context.needs(1)) {
    const int axes = context.num_inputs() - kFirstPartition - StartsWithRowCount(context) + 1;
    const Value count = SizeOf(context.input(1), 0, DType::kInt64);
    const Value numbers = Call("Range", {Int(0, DType::kInt64), count, Int(1, DType::kInt64)});
    const Value outer = Call("Slice", {shape, Ints({0}), Ints({axes})});
    const Value sources = pad(outer, numbers, Int(-1, DType::kInt64));
    context.set(1, Call("UnsortedSegmentSum", {grad, sources, count}));
  }
  if (context.needs(2)) {
    const Value is_padding = pad(shape, ZerosLike(context.input(1)), Scalar(grad.dtype(), 1));
    context.set(2, context.Unbroadcast(2, grad * is_padding));
  }
}

void ToSparseShape(ShapeContext& context) {
  const int depth = context.num_inputs() - 1;
  RF_REQUIRE(depth >= 1, "the input must have at least one ragged axis");
  RequireRaggedShapes(context, depth);
  const Shape& values = context.shape(depth);
  const int64_t rank = values.has_rank() ? depth + values.rank() : kUnknownDim;
  context.set_output_shape(0, {values.num_elements(), rank});
  context.set_output_shape(1, {values.num_elements()});
  context.set_output_shape(2, {rank});
}

void ToSparseCpu(KernelContext& context) {
  const int depth = context.num_inputs() - 1;
  const NestedSplits splits = ReadNestedSplits(context, depth);
  const Tensor& values = context.input(depth);
  const Shape inner = values.shape().Slice(1), shape = Concatenate(BoundingSizes(splits), inner);
  context.set_output(1, values.Reshaped({values.size()}));
  context.set_output(2, Tensor::Ints(shape.dims(), DType::kInt64));
  int64_t* indices = context.output(0).mutable_data<int64_t>();
  if (values.size() == 0) return;
  const int64_t width = inner.num_elements(), rank = shape.rank();
  const Splits& innermost = splits.back();
  ParallelFor(RowCount(innermost), GrainForCost(rank * values.size() / RowCount(innermost) + 1),
              [&](int64_t begin, int64_t end) {
                Dims storage(rank, 0);
                int64_t* index = storage.data();
                for (int64_t row = begin; row < end; ++row) {
                  index[0] = row;
                  for (int level = depth - 2; level >= 0; --level) {
                    const auto start = std::ranges::upper_bound(splits[level], index[0]) - 1;
                    index[level + 1] = index[0] - *start;
                    index[0] = start - splits[level].begin();
                  }
                  int64_t* to = indices + innermost[row] * width * rank;
                  const int64_t count = (innermost[row + 1] - innermost[row]) * width;
                  if (rank == 2) {
                    for (int64_t i = 0; i < count; ++i) to[2 * i] = row, to[2 * i + 1] = i;
                    continue;
                  }
                  index[depth] = 0;
                  for (int64_t i = 0; i < count; ++i) {
                    to = std::copy_n(index, rank, to);
                    for (int axis = rank - 1; ++index[axis] == shape[axis] && axis > depth;
                         --axis) {
                      index[axis] = 0;
                    }
                  }
                }
              });
}

void ToSparseGrad(GradContext& context) {
  const int values = context.num_inputs() - 1;
  context.set(values, Reshape(context.grad(1), context.ShapeOfInput(values, DType::kInt64)));
}

RF_OP_FAMILY(RaggedConversions) {
  Op("RaggedTensorToTensor(shape: Tshape, values: T, default_value: T,"
     " row_partition_tensors: num_row_partition_tensors * Tindex;"
     " row_partition_types: list(string)) -> result: T")
      .Types("Tshape", kIndices)
      .Types("Tindex", kIndices)
      .Shape(ToTensorShape)
      .Cpu(ToTensorCpu)
      .Grad(ToTensorGrad, kSaveInputs);
  Op("RaggedTensorToSparse(rt_nested_splits: RAGGED_RANK * Tsplits, rt_dense_values: T)"
     " -> sparse_indices: int64, sparse_values: T, sparse_dense_shape: int64")
      .Types("Tsplits", kIndices)
      .Shape(ToSparseShape)
      .Cpu(ToSparseCpu)
      .Grad(ToSparseGrad);
}

}  // namespace
}  // namespace rillflow::ragged
