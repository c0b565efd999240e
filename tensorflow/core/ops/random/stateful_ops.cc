// Random ops that keep their place in a stream, which their seed attributes choose.

#include "tensorflow/core/ops/random/sampling.h"
#include "tensorflow/core/ops/random/stream.h"

namespace rillflow {
namespace {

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
