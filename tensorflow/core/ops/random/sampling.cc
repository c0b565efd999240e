#include "tensorflow/core/ops/random/sampling.h"

#include "tensorflow/core/framework/variable.h"
#include "tensorflow/core/kernels/cpu/movement/indexed_rows.h"
#include "tensorflow/core/ops/checks/checks.h"
#include "tensorflow/core/ops/random/stream.h"

namespace rillflow {
namespace {

// The numbers of tf.random.Algorithm.
enum Algorithm { kPhilox = 1, kThreeFry = 2, kAutoSelect = 3 };

int CounterWords(const Tensor& input) {
  const int64_t algorithm = input.IntAt(0);
  RF_REQUIRE(algorithm >= kPhilox && algorithm <= kAutoSelect,
             "alg must be 1 (Philox), 2 (ThreeFry) or 3 (automatic), but is ", algorithm);
  return algorithm == kThreeFry ? 1 : 2;
}

Philox StreamAt(uint64_t key, const uint64_t* counter, int words) {
  return {key, counter[0], words > 1 ? counter[1] : 0, words == 1};
}

}  // namespace

Philox ReserveForOutput(KernelContext& context) {
  return Reserve(context, context.output().size() * kBlocksPerSample);
}

void RequireKeyAndCounter(const ShapeContext& context) {
  RF_REQUIRE(Compatible(context.shape(1), {1}), "key must have shape [1], but has shape ",
             context.shape(1));
  WithRank(context.shape(2), 1, "counter");
  WithRank(context.shape(3), 0, "alg");
}

Philox StreamOfKeyAndCounter(const KernelContext& context) {
  const int words = CounterWords(context.input(3));
  const Tensor& counter = context.input(2);
  RF_REQUIRE(counter.size() >= words, "this algorithm's counter has ", words,
             " elements, but counter has shape ", counter.shape());
  return StreamAt(*context.input(1).data<uint64_t>(), counter.data<uint64_t>(), words);
}

void RequireSeed(const Shape& seed) {
  RF_REQUIRE(Compatible(seed, {2}), "seed must have shape [2], but has shape ", seed);
}

Philox StreamOfSeed(const Tensor& seed) { return StreamOfSeed(seed.IntAt(0), seed.IntAt(1)); }

Philox AdvanceGenerator(const Tensor& handle, const Tensor& algorithm, uint64_t samples) {
  const int words = CounterWords(algorithm);
  Variable& variable = Variable::From(handle);
  variable.RequireDType(DType::kInt64);
  Philox previous;
  variable.Update([&](const Tensor& state) {
    RF_REQUIRE(state.rank() == 1 && state.size() > words, "this algorithm's state is a vector of ",
               words + 1, " elements, but the variable has shape ", state.shape());
    uint64_t* counter = state.mutable_data<uint64_t>();
    previous = StreamAt(counter[words], counter, words);
    const Philox next = previous.Skipped(samples * kBlocksPerSample);
    counter[0] = next.low;
    if (words > 1) counter[1] = next.high;
  });
  return previous;
}

void RequireScalarBounds(const ShapeContext& context, int first) {
  for (int i = first; i < context.num_inputs(); ++i) {
    WithRank(context.shape(i), 0, i == first ? "minval" : "maxval");
  }
}

void CategoricalShape(ShapeContext& context) {
  const Shape logits = WithRank(context.shape(0), 2, "logits");
  RF_REQUIRE(logits[1] != 0, "there must be at least one class, but logits has shape ", logits);
  context.set_output_shape(0, {logits[0], CountInput(context, 1)});
}

void ShuffleRows(KernelContext& context, FunctionRef<Philox(uint64_t)> reserve) {
  const Tensor& input = context.input(0);
  if (input.size() <= 1 || input.dim(0) == 1) {
    context.set_output(0, input);
    return;
  }
  const int64_t rows = input.dim(0);
  const Tensor order = Permutation(reserve(ShuffleBlocks(rows)), rows);
  GatherRows(input, {.limit = rows}, order, context.output());
}

}  // namespace rillflow
