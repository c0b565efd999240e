// Random ops whose inputs say where in which stream to start, and the op that advances the state
// of a tf.random.Generator.

#include "tensorflow/core/ops/random/sampling.h"

namespace rillflow {
namespace {

constexpr DTypeSet kWords = kIndices | DType::kUInt32 | DType::kUInt64;

OpDef& Keyed(std::string_view name, std::string_view rest, DTypeSet dtypes) {
  return Op(StrCat(name, "(shape: Tshape, key: uint64, counter: uint64, alg: int32", rest,
                   ") -> output: dtype"))
      .Types("Tshape", kIndices)
      .Types("dtype", dtypes)
      .Shape([](ShapeContext& context) {
        RequireKeyAndCounter(context);
        RequireScalarBounds(context, 4);
        context.set_output_shape(0, context.ShapeInput(0));
      })
      .NoGrad();
}

Kernel Filler(void (*fill)(const Philox&, const Tensor&)) {
  return [fill](KernelContext& context) { fill(StreamOfKeyAndCounter(context), context.output()); };
}

void KeyCounterCpu(KernelContext& context) {
  const Philox stream = StreamOfSeed(context.input(0));
  *context.output(0).mutable_data<uint64_t>() = stream.key;
  context.output(1).mutable_data<uint64_t>()[0] = stream.low;
  context.output(1).mutable_data<uint64_t>()[1] = stream.high;
}

// The words of the state, of which ThreeFry leaves the last zero.
constexpr int64_t kStateSize = 3;

void ReadAndSkipCpu(KernelContext& context) {
  const Philox at =
      AdvanceGenerator(context.input(0), context.input(1), *context.input(2).data<uint64_t>());
  uint64_t* previous = context.output().mutable_data<uint64_t>();
  previous[0] = at.low;
  previous[1] = at.is_threefry ? at.key : at.high;
  previous[2] = at.is_threefry ? 0 : at.key;
}

}  // namespace

RF_OP_FAMILY(StatelessRandom) {
  constexpr std::string_view kFloat = "; dtype: type = float32";
  Keyed("StatelessRandomUniformV2", kFloat, kFloating).Cpu(Filler(FillUniform));
  Keyed("StatelessRandomNormalV2", kFloat, kFloating).Cpu(Filler(FillNormal));
  Keyed("StatelessTruncatedNormalV2", kFloat, kFloating).Cpu(Filler(FillTruncatedNormal));
  Keyed("StatelessRandomUniformFullIntV2", "; dtype: type = uint64", kWords).Cpu(Filler(FillBits));
  Keyed("StatelessRandomUniformIntV2", ", minval: dtype, maxval: dtype", kWords)
      .Cpu([](KernelContext& context) {
        FillIntegers(StreamOfKeyAndCounter(context), context.input(4), context.input(5),
                     context.output());
      });

  Op("StatelessShuffle(value: T, key: uint64, counter: uint64, alg: int32) -> output: T")
      .Shape([](ShapeContext& context) {
        RequireKeyAndCounter(context);
        SameShapeAsInput(context);
      })
      .Cpu([](KernelContext& context) {
        const Philox stream = StreamOfKeyAndCounter(context);
        ShuffleRows(context, [&](uint64_t) { return stream; });
      })
      .NoGrad();

  Op("StatelessMultinomial(logits: T, num_samples: int32, seed: Tseed; output_dtype: type = int64)"
     " -> output: output_dtype")
      .Types("T", kReal)
      .Types("Tseed", kIndices)
      .Types("output_dtype", kIndices)
      .Shape([](ShapeContext& context) {
        RequireSeed(context.shape(2));
        CategoricalShape(context);
      })
      .Cpu([](KernelContext& context) {
        FillCategorical(StreamOfSeed(context.input(2)), context.input(0), context.output());
      })
      .NoGrad();

  Op("StatelessRandomGetKeyCounter(seed: Tseed) -> key: uint64, counter: uint64")
      .Types("Tseed", kIndices)
      .Shape([](ShapeContext& context) {
        RequireSeed(context.shape(0));
        context.set_output_shape(0, {1});
        context.set_output_shape(1, {2});
      })
      .Cpu(KeyCounterCpu)
      .NoGrad();

  Op("RngReadAndSkip(resource: resource, alg: int32, delta: uint64) -> value: int64")
      .Traits(kStateful)
      .Shape([](ShapeContext& context) {
        WithRank(context.shape(1), 0, "alg");
        WithRank(context.shape(2), 0, "delta");
        context.set_output_shape(0, {kStateSize});
      })
      .Cpu(ReadAndSkipCpu)
      .NoGrad();
}

}  // namespace rillflow
