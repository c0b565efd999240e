// A permutation that is computed for one index at a time: a cipher on a few more numbers than
// needed, applied until the result is in range.
#include <algorithm>
#include <bit>
#include <utility>

#include "tensorflow/core/framework/element_types.h"
#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/kernels/cpu/random/philox.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow {
namespace {

constexpr DTypeSet kWords = kIndices | DType::kUInt32 | DType::kUInt64;
constexpr int kMostRounds = 1024;

// A Feistel network, whose rounds draw from the stream.
uint64_t Permute(uint64_t index, uint64_t last, const Philox& stream, int rounds) {
  // With very few bits, the network reaches too few permutations.
  const int bits = std::max<int>(3, (std::bit_width(last) + 1) / 2);
  const uint64_t mask = (uint64_t{1} << bits) - 1;
  do {
    for (uint64_t round = 0; round < rounds; ++round) {
      const uint64_t low = index & mask, noise = stream.Skipped(round << 32 | low).Block()[0];
      index = low << bits | ((index >> bits ^ noise) & mask);
    }
  } while (index > last);
  return index;
}

void IndexShuffleShape(ShapeContext& context) {
  const int64_t rounds = context.attr("rounds").as_int();
  RF_REQUIRE(rounds > 0 && rounds <= kMostRounds, "rounds must be from 1 to ", kMostRounds,
             ", but is ", rounds);
  const Shape& seed = context.shape(1);
  RequireMinRank(seed, 1, "seed");
  RF_REQUIRE(Compatible(seed.dim(-1), 3), "a seed has 3 numbers, but the shape is ", seed);
  const Shape shape =
      BroadcastShapes(BroadcastShapes(context.shape(0), context.shape(2)), seed.Slice(0, -1));
  RF_REQUIRE(shape.rank() <= 1, "there may be one index or a vector, but the shape is ", shape);
  context.set_output_shape(0, shape);
}

void IndexShuffleCpu(KernelContext& context) {
  const Tensor &indices = context.input(0), &seeds = context.input(1), &lasts = context.input(2);
  const Tensor& output = context.output();
  const int rounds = context.attr("rounds").as_int();
  VisitDType<kWords>(output.dtype(), [&]<typename T>() {
    ParallelFor(output.size(), GrainForCost(256), [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        const T index = indices.data<T>()[i % indices.size()],
                last = lasts.data<T>()[i % lasts.size()];
        RF_REQUIRE(std::cmp_greater_equal(index, 0) && index <= last,
                   "index must be from 0 to max_index, but they are ", index, " and ", last);
        const int64_t at = 3 * i % seeds.size();
        Philox stream = StreamOfSeed(seeds.IntAt(at + 1), seeds.IntAt(at + 2));
        stream.key ^= seeds.IntAt(at);
        output.mutable_data<T>()[i] = Permute(index, last, stream, rounds);
      }
    });
  });
}

RF_OP_FAMILY(IndexShuffle) {
  Op("RandomIndexShuffle(index: dtype, seed: Tseed, max_index: dtype; rounds: int = 4)"
     " -> output: dtype")
      .Types("dtype", kWords)
      .Types("Tseed", kWords)
      .Shape(IndexShuffleShape)
      .Cpu(IndexShuffleCpu)
      .NoGrad();
}

}  // namespace
}  // namespace rillflow
