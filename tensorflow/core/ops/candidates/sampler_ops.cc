// Drawing the classes that a sampled loss compares the true ones with.
#include <algorithm>
#include <cfloat>
#include <cmath>
#include <mutex>
#include <numeric>
#include <unordered_map>
#include <unordered_set>

#include "tensorflow/core/ops/candidates/distributions.h"
#include "tensorflow/core/ops/random/stream.h"

namespace rillflow::candidates {
namespace {

using MakeDistribution = std::unique_ptr<Distribution> (*)(const OpContext&);

struct Sampler : Stream {
  Sampler(const OpContext& context, MakeDistribution make)
      : Stream(context.attr("seed").as_int(), context.attr("seed2").as_int()),
        distribution(make(context)) {}

  std::mutex mutex;
  const std::unique_ptr<Distribution> distribution;
};

int64_t Positive(const OpContext& context, std::string_view name) {
  const int64_t value = context.attr(name).as_int();
  RF_REQUIRE(value > 0, name, " must be positive, but is ", value);
  return value;
}

Shape TrueClassesShape(const ShapeContext& context) {
  const Shape shape = WithRank(context.shape(0), 2, "true_classes");
  return {shape[0], MergeDims(shape[1], Positive(context, "num_true"),
                              "the width of true_classes and num_true")};
}

void SamplerShape(ShapeContext& context) {
  if (context.op().FindAttr("range_max") >= 0) Positive(context, "range_max");
  context.set_output_shape(0, {Positive(context, "num_sampled")});
  context.set_output_shape(1, TrueClassesShape(context));
  context.set_output_shape(2, context.output_shape(0));
}

// Returns the number of draws that it took.
int64_t DrawInto(const Tensor& output, const Distribution& distribution, Words words, bool unique) {
  RF_REQUIRE(!unique || output.size() <= distribution.support(), output.size(),
             " distinct classes cannot be drawn from ", distribution.support());
  const int64_t most_draws = (int64_t{1} << 26) + 1024 * output.size();
  std::unordered_set<int64_t> seen;
  int64_t draws = 0;
  for (int64_t count = 0; count < output.size(); ++draws) {
    RF_REQUIRE(draws < most_draws, draws, " draws gave only ", count, " of ", output.size(),
               " distinct classes");
    const int64_t value = distribution.Draw(words);
    if (!unique || seen.insert(value).second) output.mutable_data<int64_t>()[count++] = value;
  }
  return draws;
}

void SampleCpu(KernelContext& context, MakeDistribution make) {
  const Tensor &truth = context.input(0), &sampled = context.output(0);
  const int64_t range = context.attr("range_max").as_int();
  const std::span<const int64_t> classes(truth.data<int64_t>(), truth.size());
  for (int64_t value : classes) {
    RF_REQUIRE(value >= 0 && value < range, "the true class ", value, " is not in [0, ", range,
               ")");
  }
  const OpContext& attributes = context;
  const Ref<Sampler> sampler = IsSingleUse(context) ? MakeRef<Sampler>(attributes, make)
                                                    : context.state<Sampler>(attributes, make);
  const std::lock_guard lock(sampler->mutex);
  Distribution& distribution = *sampler->distribution;
  const int64_t draws =
      DrawInto(sampled, distribution, Words(sampler->Reserve(512 * sampled.size())),
               context.attr("unique").as_bool());
  const auto expect = [&](const Tensor& values, const Tensor& counts) {
    for (int64_t i = 0; i < values.size(); ++i) {
      const double p = distribution.Probability(values.data<int64_t>()[i]);
      // Where repeats were dropped, it is the chance of being drawn at all.
      counts.mutable_data<float>()[i] =
          draws == sampled.size() ? p * draws : -std::expm1(draws * std::log1p(-p));
    }
  };
  expect(truth, context.output(1));
  expect(sampled, context.output(2));
  for (int64_t value : classes) distribution.Observe(value);
}

void AllCpu(KernelContext& context) {
  int64_t* const sampled = context.output(0).mutable_data<int64_t>();
  std::iota(sampled, sampled + context.output(0).size(), 0);
  for (int i : {1, 2})
    std::fill_n(context.output(i).mutable_data<float>(), context.output(i).size(), 1);
}

OpDef& SamplerOp(std::string_view name, std::string_view attributes) {
  return Op(StrCat(name,
                   "CandidateSampler(true_classes: int64; num_true: int, num_sampled: int,"
                   " unique: bool, ",
                   attributes,
                   "seed: int = 0, seed2: int = 0) -> sampled_candidates: int64,"
                   " true_expected_count: float32, sampled_expected_count: float32"))
      .Shape(SamplerShape)
      .NoGrad();
}

OpDef& RandomSampler(std::string_view name, MakeDistribution make, std::string_view more = "") {
  return SamplerOp(name, StrCat("range_max: int, ", more))
      .Traits(kStateful | kKeepsState | kMayBlock)
      .Cpu([make](KernelContext& context) { SampleCpu(context, make); });
}

void HitsShape(ShapeContext& context) {
  TrueClassesShape(context);
  WithRank(context.shape(1), 1, "sampled_candidates");
  for (int i : {0, 1, 2}) context.set_output_shape(i, {kUnknownDim});
}

void HitsCpu(KernelContext& context) {
  const Tensor &truth = context.input(0), &sampled = context.input(1);
  std::unordered_map<int64_t, int64_t> places;
  for (int64_t i = 0; i < sampled.size(); ++i) places[sampled.data<int64_t>()[i]] = i;
  std::vector<int64_t> rows, columns;
  for (int64_t i = 0; i < truth.size(); ++i) {
    if (const auto found = places.find(truth.data<int64_t>()[i]); found != places.end()) {
      rows.push_back(i / truth.dim(1));
      columns.push_back(found->second);
    }
  }
  context.set_output(0, Tensor::Ints(rows));
  context.set_output(1, Tensor::Ints(columns, DType::kInt64));
  std::fill_n(context.AllocateOutput(2, {std::ssize(rows)}).mutable_data<float>(), rows.size(),
              -FLT_MAX);
}

RF_OP_FAMILY(CandidateSamplers) {
  RandomSampler("Uniform", Uniform);
  RandomSampler("LogUniform", LogUniform);
  RandomSampler("LearnedUnigram", LearnedUnigram);
  RandomSampler("FixedUnigram", FixedUnigram,
                "vocab_file: string = '', distortion: float = 1.0, num_reserved_ids: int = 0,"
                " num_shards: int = 1, shard: int = 0, unigrams: list(float) = [], ")
      .Traits(kDoesIo);
  SamplerOp("All", "").Cpu(AllCpu);
  Op("ComputeAccidentalHits(true_classes: int64, sampled_candidates: int64; num_true: int,"
     " seed: int = 0, seed2: int = 0) -> indices: int32, ids: int64, weights: float32")
      .Shape(HitsShape)
      .Cpu(HitsCpu)
      .NoGrad();
}

}  // namespace
}  // namespace rillflow::candidates
