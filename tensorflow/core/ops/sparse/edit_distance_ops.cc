// The Levenshtein distance between sequences that lie along the last axis of sparse tensors.
#include <algorithm>
#include <numeric>

#include "tensorflow/core/ops/sparse/family.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow::sparse {
namespace {

int64_t Levenshtein(IntSpan a, IntSpan b) {
  Positions costs(b.size() + 1);
  std::iota(costs.begin(), costs.end(), 0);
  for (int64_t symbol : a) {
    int64_t diagonal = costs[0]++;
    for (size_t j = 0; j < b.size(); ++j) {
      const int64_t replaced = diagonal + (symbol != b[j]);
      diagonal = costs[j + 1];
      costs[j + 1] = std::min(replaced, std::min(diagonal, costs[j]) + 1);
    }
  }
  return costs.back();
}

void DistanceShape(ShapeContext& context) {
  const int64_t rank =
      MergeDims(CheckParts(context).rank, CheckParts(context, {3}).rank, "the ranks");
  RF_REQUIRE(rank < 0 || rank >= 2, "the rank must be at least 2, but is ", rank);
  if (rank < 0) return;
  const Shape a = context.ShapeInput(2, "hypothesis_shape"),
              b = context.ShapeInput(5, "truth_shape");
  Shape shape = Shape::UnknownDims(rank - 1);
  for (int axis = 0; axis < rank - 1; ++axis) {
    if (a.dim(axis) >= 0 && b.dim(axis) >= 0) shape[axis] = std::max(a[axis], b[axis]);
  }
  context.set_output_shape(0, shape);
}

void DistanceCpu(KernelContext& context) {
  const Entries hypothesis = ReadEntries(context), truth = ReadEntries(context, {3});
  const Tensor& output = context.output();
  // The last coordinate is only a place in a sequence, so it needs no bound.
  Entries all{JoinRows(hypothesis.indices, truth.indices), {}, output.shape().dims()};
  all.shape.push_back(INT64_MAX);
  all.RequireInBounds();
  const Tensor symbols = Compute("Unique", {JoinRows(hypothesis.values, truth.values)},
                                 {{"out_idx", DType::kInt64}}, 1);
  const Groups pairs(all.indices, FirstColumns(output.rank()));
  const Dims strides = Strides(output.shape().dims());
  const bool normalize = context.attr("normalize").as_bool();
  std::fill_n(output.mutable_data<float>(), output.size(), 0);
  const int64_t length = all.size() / (pairs.size() + 1) + 1;
  ParallelFor(pairs.size(), GrainForCost(length * length), [&](int64_t begin, int64_t end) {
    for (int64_t pair = begin; pair < end; ++pair) {
      Positions sequences[2];
      for (int64_t i : pairs[pair]) {
        sequences[i >= hypothesis.size()].push_back(symbols.data<int64_t>()[i]);
      }
      const float distance = Levenshtein(sequences[0], sequences[1]);
      output.mutable_data<float>()[FlatPosition(all[pairs[pair][0]], strides)] =
          normalize ? distance / sequences[1].size() : distance;
    }
  });
}

RF_OP_FAMILY(EditDistance) {
  Op("EditDistance(hypothesis_indices: int64, hypothesis_values: T, hypothesis_shape: int64,"
     " truth_indices: int64, truth_values: T, truth_shape: int64; normalize: bool = true)"
     " -> output: float32")
      .Types("T", kNumeric | DType::kBool | DType::kString)
      .Shape(DistanceShape)
      .Cpu(DistanceCpu)
      .NoGrad();
}

}  // namespace
}  // namespace rillflow::sparse
