// Random ops that keep their place in a stream, which their seed attributes choose.

#include <atomic>
#include <random>

#include "tensorflow/core/ops/random/sampling.h"

namespace rillflow {
namespace {

uint64_t Entropy() {
  std::random_device device;
  return uint64_t{device()} << 32 | device();
}

class Stream : public Object {
 public:
  // Two zeros ask for a different stream on every run.
  Stream(uint64_t seed, uint64_t seed2)
      : start_(seed || seed2 ? Philox{seed, 0, seed2} : Philox{Entropy(), 0, Entropy()}) {}

  Philox Reserve(uint64_t blocks) {
    return start_.Skipped(used_.fetch_add(blocks, std::memory_order_relaxed));
  }
  std::string Describe() const override { return "<random stream>"; }

 private:
  const Philox start_;
  std::atomic<uint64_t> used_ = 0;
};

// Eager mode draws a new seed for each op that has none, and marks it with this private attribute.
// Keeping the streams of those seeds would take memory without bound.
constexpr std::string_view kSingleUseAttr = "_single_use";

Philox Reserve(KernelContext& context, uint64_t blocks) {
  const int64_t seed = context.attr("seed").as_int(), seed2 = context.attr("seed2").as_int();
  if (context.attrs().Find(kSingleUseAttr)) return Stream(seed, seed2).Reserve(blocks);
  return context.state<Stream>(seed, seed2)->Reserve(blocks);
}

Philox ReserveForOutput(KernelContext& context) {
  return Reserve(context, context.output().size() * kBlocksPerSample);
}

OpDef& Seeded(std::string_view inputs, std::string_view rest) {
  return Op(StrCat(inputs, "; seed: int = 0, seed2: int = 0", rest))
      .Traits(kStateful | kKeepsState);
}

void SampleShape(ShapeContext& context) {
  RequireScalarBounds(context, 1);
  context.set_output_shape(0, context.ShapeInput(0));
}

void Sampler(std::string_view name, void (*fill)(const Philox&, const Tensor&)) {
  Seeded(StrCat(name, "(shape: T"), ", dtype: type) -> output: dtype")
      .Types("T", kIndices)
      .Types("dtype", kFloating)
      .Shape(SampleShape)
      .Cpu([fill](KernelContext& context) { fill(ReserveForOutput(context), context.output()); })
      .NoGrad();
}

void MultinomialCpu(KernelContext& context) {
  // Each sample takes two words, and TensorFlow reserves them for rows of a multiple of four.
  const Tensor& output = context.output();
  const uint64_t words = output.dim(0) * ((output.dim(1) + 3) / 4 * 4) * 2;
  FillCategorical(Reserve(context, words * kBlocksPerSample), context.input(0), output);
}

}  // namespace

RF_OP_FAMILY(StatefulRandom) {
  Sampler("RandomUniform", FillUniform);
  Sampler("RandomStandardNormal", FillNormal);
  Sampler("TruncatedNormal", FillTruncatedNormal);

  Seeded("RandomUniformInt(shape: T, minval: Tout, maxval: Tout", ") -> output: Tout")
      .Types("T", kIndices)
      .Types("Tout", kIndices)
      .Shape(SampleShape)
      .Cpu([](KernelContext& context) {
        FillIntegers(ReserveForOutput(context), context.input(1), context.input(2),
                     context.output());
      })
      .NoGrad();

  Seeded("RandomShuffle(value: T", ") -> output: T")
      .Shape(SameShapeAsInput)
      .Cpu([](KernelContext& context) {
        ShuffleRows(context, [&](uint64_t blocks) { return Reserve(context, blocks); });
      })
      .NoGrad();

  Seeded("Multinomial(logits: T, num_samples: int32",
         ", output_dtype: type = int64) -> output: output_dtype")
      .Types("T", kReal)
      .Types("output_dtype", kIndices)
      .Shape(CategoricalShape)
      .Cpu(MultinomialCpu)
      .NoGrad();
}

}  // namespace rillflow
