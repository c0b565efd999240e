// Random numbers from Philox, in the CPU's order.
#include "tensorflow/core/cuda/device/recording.h"
#include "tensorflow/core/cuda/ops/registry.h"
#include "tensorflow/core/cuda/programs/launch.h"
#include "tensorflow/core/kernels/cpu/random/distributions.h"
#include "tensorflow/core/ops/random/stream.h"

namespace rillflow::cuda {
namespace {

// The inputs from `first_bound` on, if there are any, are minval and maxval.
bool HasRange(const KernelContext& context, int first_bound) {
  return context.num_inputs() <= first_bound ||
         context.input(first_bound).IntAt(0) < context.input(first_bound + 1).IntAt(0);
}

void Sample(KernelContext& context, Distribution distribution, const uint64_t* key,
            const uint64_t* counter, int first_bound) {
  const Tensor& output = context.output();
  RandomArguments arguments{key, counter, output.mutable_data(), output.size()};
  if (context.num_inputs() > first_bound) {
    arguments.lowest = context.input(first_bound).IntAt(0);
    arguments.range = context.input(first_bound + 1).IntAt(0) - arguments.lowest;
  }
  const int64_t size = DTypeSize(output.dtype());
  Launch(arguments, BlocksFor(CeilDivide(output.size(), size == 8 ? 2 : 4)), "random.h", "Sample",
         distribution == Distribution::kIntegers ? BytesTypeName(size) : TypeName(output.dtype()),
         StrCat("Distribution(", static_cast<int>(distribution), ")"));
}

// The place in the stream is the host's state, so a recording reads it anew for each replay.
bool SampleOwnStream(KernelContext& context, Distribution distribution) {
  if (!HasRange(context, 1)) return false;
  std::vector<Tensor> inputs;
  for (int i = 0; i < context.num_inputs(); ++i) inputs.push_back(context.input(i));
  const auto advance = [&op = context.op(), attrs = context.attrs(), inputs] {
    SmallVector<const Tensor*, 3> pointers;
    for (const Tensor& input : inputs) pointers.push_back(&input);
    KernelContext use(op, attrs, pointers);
    const Philox stream = Reserve(use, use.output_shape(0).num_elements() * kBlocksPerSample);
    const Tensor words(DType::kUInt64, {3});
    std::ranges::copy(std::array{stream.key, stream.low, stream.high},
                      words.mutable_data<uint64_t>());
    return words;
  };
  Recording* recording = Recording::Current();
  const Tensor words = recording ? recording->Refreshed(DType::kUInt64, {3}, advance)
                                 : Gpu::Current().Fetch(advance());
  Sample(context, distribution, words.data<uint64_t>(), words.data<uint64_t>() + 1, 1);
  return true;
}

bool SampleGivenStream(KernelContext& context, Distribution distribution) {
  constexpr int kPhilox = 1, kAutomatic = 3;
  const int algorithm = context.input(3).IntAt(0);
  if (algorithm != kPhilox && algorithm != kAutomatic) return false;
  // Bounds that IntAt cannot compare are left to the CPU, with the bad ones.
  const bool has_wide_bounds = context.num_inputs() > 4 && context.dtype(4) == DType::kUInt64;
  if (context.input(2).size() < 2 || has_wide_bounds || !HasRange(context, 4)) return false;
  const Tensor key = Input(context, 1), counter = Input(context, 2);
  Sample(context, distribution, key.data<uint64_t>(), counter.data<uint64_t>(), 4);
  return true;
}

bool KeyCounterGpu(KernelContext& context) {
  const Tensor seed = Input(context, 0);
  Launch(ScrambleArguments{seed.data(), context.output(0).mutable_data<uint64_t>(),
                           context.output(1).mutable_data<uint64_t>()},
         1, "random.h", "Scramble", seed.dtype());
  return true;
}

void SamplerOps(std::string_view stateful, std::string_view stateless, Distribution distribution) {
  using std::placeholders::_1;
  if (!stateful.empty()) {
    GpuOp(stateful, std::bind(SampleOwnStream, _1, distribution)).HostInputs({0, 1, 2});
  }
  GpuOp(stateless, std::bind(SampleGivenStream, _1, distribution)).HostInputs({0, 3, 4, 5});
}

RF_GPU_OPS(Random) {
  using enum Distribution;
  SamplerOps("RandomUniform", "StatelessRandomUniformV2", kUniform);
  SamplerOps("RandomStandardNormal", "StatelessRandomNormalV2", kNormal);
  SamplerOps("TruncatedNormal", "StatelessTruncatedNormalV2", kTruncatedNormal);
  SamplerOps("RandomUniformInt", "StatelessRandomUniformIntV2", kIntegers);
  SamplerOps("", "StatelessRandomUniformFullIntV2", kIntegers);
  GpuOp("StatelessRandomGetKeyCounter", KeyCounterGpu);
}

}  // namespace
}  // namespace rillflow::cuda
