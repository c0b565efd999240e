// Joining strings: across tensors, along axes, by segment, and into n-grams.
#include <algorithm>

#include "tensorflow/core/ops/checks/checks.h"
#include "tensorflow/core/ops/strings/each_string.h"

namespace rillflow {
namespace {

// Scalars go with any shape. All other inputs have the same one.
void JoinShape(ShapeContext& context) {
  Shape joined = Shape::UnknownRank();
  bool all_are_scalars = true;
  for (int i = 0; i < context.num_inputs(); ++i) {
    if (context.shape(i).is_scalar()) continue;
    all_are_scalars = false;
    joined = MergeShapes(joined, context.shape(i), "the shapes of the inputs");
  }
  context.set_output_shape(0, all_are_scalars ? Shape() : joined);
}

void JoinCpu(KernelContext& context) {
  const std::string& separator = context.attr("separator").as_string();
  auto* results = context.output().mutable_data<std::string>();
  ParallelFor(context.output().size(), kStringGrain, [&](int64_t begin, int64_t end) {
    for (int64_t at = begin; at < end; ++at) {
      results[at].clear();
      for (int i = 0; i < context.num_inputs(); ++i) {
        if (i > 0) results[at] += separator;
        results[at] += context.input(i).data<std::string>()[context.input(i).rank() ? at : 0];
      }
    }
  });
}

Dims JoinedAxes(const ShapeContext& context) {
  Dims axes;
  const Dims given = *context.IntsInput(1);
  for (int64_t axis : given) {
    const int rank = context.shape(0).rank();
    if ((axis < -rank || axis >= rank) && !context.is_tracing()) {
      Throw(Code::kOutOfRange, "axis ", axis, " is out of range for rank ", rank);
    }
    axis = CanonicalAxis(axis, rank);
    RF_REQUIRE(!std::ranges::count(axes, axis), "axis ", axis, " is given twice");
    axes.push_back(axis);
  }
  return axes;
}

void ReduceJoinShape(ShapeContext& context) {
  const Shape& input = context.shape(0);
  const bool keeps_axes = context.attr("keep_dims").as_bool();
  if (!input.has_rank()) return;
  if (!context.constant(1)) {
    if (keeps_axes) context.set_output_shape(0, Shape::UnknownDims(input.rank()));
    return;
  }
  const Dims axes = JoinedAxes(context);
  Dims dims;
  for (int axis = 0; axis < input.rank(); ++axis) {
    const bool is_joined = std::ranges::count(axes, axis);
    if (!is_joined || keeps_axes) dims.push_back(is_joined ? 1 : input[axis]);
  }
  context.set_output_shape(0, dims);
}

// The offsets of all places along `axes`, of which the first varies fastest.
std::vector<int64_t> Offsets(const Shape& shape, IntSpan axes) {
  const Dims strides = Strides(shape.dims());
  std::vector<int64_t> offsets = {0};
  for (int64_t axis : axes) {
    const int64_t count = offsets.size();
    offsets.resize(count * shape[axis]);
    for (size_t i = count; i < offsets.size(); ++i) offsets[i] = offsets[i - count] + strides[axis];
  }
  return offsets;
}

void ReduceJoinCpu(KernelContext& context) {
  const Tensor& input = context.input(0);
  auto* results = context.output().mutable_data<std::string>();
  std::fill_n(results, context.output().size(), "");
  if (input.size() == 0) return;
  const Dims joined = JoinedAxes(context);
  Dims kept;
  for (int axis = input.rank() - 1; axis >= 0; --axis) {
    if (!std::ranges::count(joined, axis)) kept.push_back(axis);
  }
  const std::vector<int64_t> starts = Offsets(input.shape(), kept);
  const std::vector<int64_t> steps = Offsets(input.shape(), joined);
  const std::string& separator = context.attr("separator").as_string();
  ParallelFor(starts.size(), GrainForCost(32 * steps.size()), [&](int64_t begin, int64_t end) {
    for (int64_t at = begin; at < end; ++at) {
      for (size_t i = 0; i < steps.size(); ++i) {
        if (i > 0) results[at] += separator;
        results[at] += input.data<std::string>()[starts[at] + steps[i]];
      }
    }
  });
}

void SegmentJoinShape(ShapeContext& context) {
  const Shape row = ShapeOfLabelled(context.shape(0), context.shape(1), "segment_ids");
  context.set_output_shape(0, Concatenate({CountInput(context, 2)}, row));
}

void SegmentJoinCpu(KernelContext& context) {
  const Tensor &ids = context.input(1), &output = context.output();
  const std::string& separator = context.attr("separator").as_string();
  const int64_t width = output.shape().Slice(1).num_elements();
  std::fill_n(output.mutable_data<std::string>(), output.size(), "");
  for (int64_t i = 0; i < ids.size(); ++i) {
    const int64_t id = ids.IntAt(i);
    RF_REQUIRE(id >= 0 && id < output.dim(0), "segment_ids[", i, "] = ", id, " is not in [0, ",
               output.dim(0), ")");
    for (int64_t j = 0; j < width; ++j) {
      std::string& result = output.mutable_data<std::string>()[id * width + j];
      // As in TensorFlow, no separator follows empty strings at the start.
      if (!result.empty()) result += separator;
      result += context.input(0).data<std::string>()[i * width + j];
    }
  }
}

void NGramsShape(ShapeContext& context) {
  WithRank(context.shape(0), 1, "data");
  context.set_output_shape(0, {kUnknownDim});
  context.set_output_shape(1, WithRank(context.shape(1), 1, "data_splits"));
}

// The n-grams of one width in one row.
struct NGramRun {
  int64_t row, width, padding, count;
};

std::vector<NGramRun> FindNGramRuns(const OpContext& context, IntSpan splits) {
  const Dims widths = context.attr("ngram_widths").as_ints();
  const int64_t pad_width = context.attr("pad_width").as_int();
  const bool keeps_short = context.attr("preserve_short_sequences").as_bool();
  for (int64_t width : widths) {
    RF_REQUIRE(width > 0 && width <= INT32_MAX, "an n-gram's width must be positive, but is ",
               width);
  }
  std::vector<NGramRun> runs;
  for (int64_t row = 0; row + 1 < splits.size(); ++row) {
    const int64_t length = splits[row + 1] - splits[row];
    const size_t before = runs.size();
    for (int64_t width : widths) {
      const int64_t padding = pad_width < 0 ? width - 1 : std::min(pad_width, width - 1);
      const int64_t count = length + 2 * padding - width + 1;
      if (count > 0) runs.push_back({row, width, padding, count});
    }
    if (keeps_short && length > 0 && runs.size() == before) {
      RF_REQUIRE(pad_width >= 0 && pad_width <= INT32_MAX,
                 "preserve_short_sequences needs a pad_width from 0 to 2^31, but it is ",
                 pad_width);
      runs.push_back({row, length + 2 * pad_width, pad_width, 1});
    }
  }
  return runs;
}

void NGramsCpu(KernelContext& context) {
  const Dims splits = CheckedRowSplits(context.input(1), context.input(0).size());
  const std::string& separator = context.attr("separator").as_string();
  const std::string& left = context.attr("left_pad").as_string();
  const std::string& right = context.attr("right_pad").as_string();
  const std::vector<NGramRun> runs = FindNGramRuns(context, splits);
  Dims output_splits(splits.size(), 0), firsts = {0};
  int64_t pads = 0;
  for (const NGramRun& run : runs) {
    RequireStringSize(run.count * std::min<int64_t>(run.padding, 1), run.padding);
    firsts.push_back(output_splits[run.row + 1] = AddDims(firsts.back(), run.count));
    // Each side has a triangle of pads.
    pads = AddDims(pads, std::min(run.count, run.padding) * run.padding);
  }
  RequireRoom(pads, separator.size() + (left.size() + right.size()) / 2);
  for (size_t i = 1; i < splits.size(); ++i) {
    output_splits[i] = std::max(output_splits[i], output_splits[i - 1]);
  }
  context.set_output(1, Tensor::Ints(output_splits, context.dtype(1)));
  auto* results = context.AllocateOutput(0, {firsts.back()}).mutable_data<std::string>();
  ParallelFor(runs.size(), 32, [&](int64_t begin, int64_t end) {
    for (int64_t r = begin; r < end; ++r) {
      const NGramRun& run = runs[r];
      const std::string* tokens = context.input(0).data<std::string>() + splits[run.row];
      const int64_t length = splits[run.row + 1] - splits[run.row];
      for (int64_t n = 0; n < run.count; ++n) {
        std::string& result = results[firsts[r] + n];
        for (int64_t i = 0, at = n - run.padding; i < run.width; ++i, ++at) {
          if (i > 0) result += separator;
          result += at < 0 ? left : at < length ? tokens[at] : right;
        }
      }
    }
  });
}

RF_OP_FAMILY(StringJoins) {
  Op("StringJoin(inputs: N * string; separator: string = '') -> output: string")
      .Shape(JoinShape)
      .Cpu(JoinCpu)
      .NoGrad();
  Op("ReduceJoin(inputs: string, reduction_indices: int32; keep_dims: bool = false, "
     "separator: string = '') -> output: string")
      .Shape(ReduceJoinShape)
      .Cpu(ReduceJoinCpu)
      .NoGrad();
  Op("UnsortedSegmentJoin(inputs: string, segment_ids: Tindices, num_segments: Tnumsegments; "
     "separator: string = '') -> output: string")
      .Types("Tindices", kIndices)
      .Types("Tnumsegments", kIndices)
      .Shape(SegmentJoinShape)
      .Cpu(SegmentJoinCpu)
      .NoGrad();
  Op("StringNGrams(data: string, data_splits: Tsplits; separator: string, "
     "ngram_widths: list(int), left_pad: string, right_pad: string, pad_width: int, "
     "preserve_short_sequences: bool) -> ngrams: string, ngrams_splits: Tsplits")
      .Types("Tsplits", kIndices)
      .Shape(NGramsShape)
      .Cpu(NGramsCpu)
      .NoGrad();
}

}  // namespace
}  // namespace rillflow
