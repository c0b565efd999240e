// Random ops whose inputs say where in which stream to start, and the op that advances the state
// of a tf.random.Generator.

#include "tensorflow/core/framework/variable.h"
#include "tensorflow/core/ops/random/sampling.h"

namespace rillflow {
namespace {

constexpr DTypeSet kWords = kIndices | DType::kUInt32 | DType::kUInt64;

// The numbers of tf.random.Algorithm.
enum Algorithm { kPhilox = 1, kThreeFry = 2, kAutoSelect = 3 };

void RequirePhilox(const Tensor& input) {
  const int64_t algorithm = input.IntAt(0);
  if (algorithm == kThreeFry) {
    Throw(Code::kUnimplemented, "the ThreeFry algorithm is not supported; use Philox");
  }
  RF_REQUIRE(algorithm == kPhilox || algorithm == kAutoSelect,
             "alg must be 1 (Philox), 2 (ThreeFry) or 3 (automatic), but is ", algorithm);
}

// Inputs 1 to 3 are the key, the counter and the algorithm.
void RequireKeyAndCounter(const ShapeContext& context) {
  RF_REQUIRE(Compatible(context.shape(1), {1}), "key must have shape [1], but has shape ",
             context.shape(1));
  WithRank(context.shape(2), 1, "counter");
  WithRank(context.shape(3), 0, "alg");
}

Philox StreamOfKeyAndCounter(const KernelContext& context) {
  RequirePhilox(context.input(3));
  const Tensor& counter = context.input(2);
  RF_REQUIRE(counter.size() >= 2, "a Philox counter has two elements, but counter has shape ",
             counter.shape());
  return {*context.input(1).data<uint64_t>(), counter.data<uint64_t>()[0],
          counter.data<uint64_t>()[1]};
}

void RequireSeed(const Shape& seed) {
  RF_REQUIRE(Compatible(seed, {2}), "seed must have shape [2], but has shape ", seed);
}

Philox StreamOfSeed(const Tensor& seed) {
  return rillflow::StreamOfSeed(seed.IntAt(0), seed.IntAt(1));
}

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

// The state is the two halves of the counter, then the key.
constexpr int64_t kStateSize = 3;

void ReadAndSkipCpu(KernelContext& context) {
  RequirePhilox(context.input(1));
  Variable& variable = Variable::From(context.input(0));
  variable.RequireDType(DType::kInt64);
  const uint64_t blocks = *context.input(2).data<uint64_t>() * kBlocksPerSample;
  void* previous = context.output().mutable_data();
  variable.Update([&](const Tensor& state) {
    RF_REQUIRE(state.rank() == 1 && state.size() >= kStateSize,
               "a Philox state is a vector of 3 elements, but the variable has shape ",
               state.shape());
    CopyElements(DType::kInt64, state.data(), previous, kStateSize);
    uint64_t* counter = state.mutable_data<uint64_t>();
    const Philox next = Philox{0, counter[0], counter[1]}.Skipped(blocks);
    counter[0] = next.low;
    counter[1] = next.high;
  });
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
