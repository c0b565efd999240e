// Gamma, Poisson, binomial and truncated normal samples, whose parameters are the last inputs.
#include <numbers>
#include <vector>

#include "tensorflow/core/kernels/cpu/random/variates.h"
#include "tensorflow/core/ops/random/sampling.h"
#include "tensorflow/core/ops/random/stream.h"
#include "tensorflow/core/runtime/gradients.h"

namespace rillflow {
namespace {

constexpr DTypeSet kCounts = kFloating | kIndices;

using StreamFinder = Philox (*)(KernelContext&);

Philox SeedStream(KernelContext& context) { return StreamOfSeed(context.input(1)); }

Philox KeyStream(KernelContext& context) { return StreamOfKeyAndCounter(context); }

// The state moves as far as in TensorFlow, so that the generator's later numbers are the same.
Philox GeneratorStream(KernelContext& context) {
  return AdvanceGenerator(context.input(0), context.input(1), context.output().size() * 125);
}

Kernel VariateKernel(Variate variate, int first, StreamFinder find_stream) {
  return [=](KernelContext& context) {
    std::vector<Tensor> parameters;
    for (int i = first; i < context.num_inputs(); ++i) parameters.push_back(context.input(i));
    FillVariates(variate, find_stream(context), parameters, context.output());
  };
}

// The parameters' shape follows the one in input 0.
void AppendedShape(ShapeContext& context) {
  context.set_output_shape(0, Concatenate(context.ShapeInput(0), context.shape(1)));
}

// The shape in input `at` is the whole one, and the parameters from `first` on broadcast to it.
void SetWholeShape(ShapeContext& context, int at, int first) {
  const Shape shape = context.ShapeInput(at);
  for (int i = first; i < context.num_inputs(); ++i) {
    RF_REQUIRE(Compatible(BroadcastShapes(shape, context.shape(i)), shape), "a parameter of shape ",
               context.shape(i), " does not broadcast to the shape of the samples, ", shape);
  }
  context.set_output_shape(0, shape);
}

void SeededShape(ShapeContext& context) {
  RequireSeed(context.shape(1));
  SetWholeShape(context, 0, 2);
}

// A sample moves with the parameters so as to stay at its quantile.
void GammaGrad(GradContext& context) {
  const int last = context.num_inputs() - 1;
  const Value slope = Call("RandomGammaGrad", {context.input(last), context.output()});
  context.set(last, context.Unbroadcast(last, context.grad() * slope));
}

void TruncatedNormalGrad(GradContext& context) {
  const auto wide = [](const Value& x) { return Cast(x, DType::kFloat64); };
  const auto select = [](const Value& condition, const Value& x, const Value& y) {
    return Call("SelectV2", {condition, x, y});
  };
  const Value zero = Scalar(DType::kFloat64, 0), one = Scalar(DType::kFloat64, 1);
  const auto standard = [&](const Value& x) {
    const Value z = (wide(x) - wide(context.input(2))) / wide(context.input(3));
    return Call("ClipByValue", {z, Scalar(z.dtype(), -1e100), Scalar(z.dtype(), 1e100)});
  };
  const Value z = standard(context.output());
  const Value low = standard(context.input(4)), high = standard(context.input(5));
  // The tail on the interval's own side, where it is small and so exact.
  const Value is_above = Cast(Call("Greater", {low + high, zero}), DType::kFloat64);
  const Value factor = (2 * is_above - 1) / std::numbers::sqrt2;
  const auto tail = [&](const Value& x) { return Call("Erfc", {x * factor}); };
  const Value mass = tail(high) - tail(low), vanishes = Call("Equal", {mass, zero});
  // So far out that the mass vanishes, a sample clings to the nearer bound.
  const auto slope = [&](const Value& bound, const Value& share, const Value& limit) {
    const Value density_ratio = Call("Exp", {(z - bound) * (z + bound) * 0.5});
    return select(vanishes, limit, share / select(vanishes, one, mass) * density_ratio);
  };
  const Value by_low = slope(low, tail(high) - tail(z), is_above);
  const Value by_high = slope(high, tail(z) - tail(low), 1 - is_above);
  const Value slopes[] = {1 - by_low - by_high, z - low * by_low - high * by_high, by_low, by_high};
  const Value grad = context.grad();
  for (int i = 2; i < 6; ++i) {
    if (!context.needs(i)) continue;
    context.set(i, context.Unbroadcast(i, grad * Cast(slopes[i - 2], grad.dtype())));
  }
}

RF_OP_FAMILY(Variates) {
  using enum Variate;
  Seeded("RandomGamma(shape: S, alpha: T", ") -> output: T")
      .Types("S", kIndices)
      .Types("T", kFloating)
      .Shape(AppendedShape)
      .Cpu(VariateKernel(kGamma, 1, ReserveForOutput))
      .Grad(GammaGrad, kSaveInputs | kSaveOutputs);
  Seeded("RandomPoissonV2(shape: S, rate: R", ", dtype: type = int64) -> output: dtype")
      .Types("S", kIndices)
      .Types("R", kCounts)
      .Types("dtype", kCounts)
      .Shape(AppendedShape)
      .Cpu(VariateKernel(kPoisson, 1, ReserveForOutput))
      .NoGrad();
  Op("StatelessRandomGammaV3(shape: shape_dtype, key: uint64, counter: uint64, alg: int32, "
     "alpha: dtype) -> output: dtype")
      .Types("shape_dtype", kIndices)
      .Types("dtype", kFloating)
      .Shape([](ShapeContext& context) {
        RequireKeyAndCounter(context);
        SetWholeShape(context, 0, 4);
      })
      .Cpu(VariateKernel(kGamma, 4, KeyStream))
      .Grad(GammaGrad, kSaveInputs | kSaveOutputs);
  Op("StatefulRandomBinomial(resource: resource, algorithm: int64, shape: S, counts: T, probs: T; "
     "dtype: type = int64) -> output: dtype")
      .Traits(kStateful)
      .Types("S", kIndices)
      .Types("T", kCounts)
      .Types("dtype", kCounts)
      .Shape([](ShapeContext& context) {
        WithRank(context.shape(1), 0, "algorithm");
        SetWholeShape(context, 2, 3);
      })
      .Cpu(VariateKernel(kBinomial, 3, GeneratorStream))
      .NoGrad();

  const auto from_seed = [](std::string_view signature, Variate variate,
                            std::string_view shape_type, DTypeSet dtypes) -> OpDef& {
    return Op(signature)
        .Types(shape_type, kIndices)
        .Types("Tseed", kIndices)
        .Types("dtype", dtypes)
        .Shape(SeededShape)
        .Cpu(VariateKernel(variate, 2, SeedStream));
  };
  from_seed("StatelessRandomGammaV2(shape: T, seed: Tseed, alpha: dtype) -> output: dtype", kGamma,
            "T", kFloating)
      .Grad(GammaGrad, kSaveInputs | kSaveOutputs);
  from_seed(
      "StatelessRandomPoisson(shape: T, seed: Tseed, lam: Rtype; dtype: type) -> output: dtype",
      kPoisson, "T", kCounts)
      .Types("Rtype", kCounts)
      .NoGrad();
  from_seed(
      "StatelessRandomBinomial(shape: S, seed: Tseed, counts: T, probs: T; "
      "dtype: type = int64) -> output: dtype",
      kBinomial, "S", kCounts)
      .Types("T", kCounts)
      .NoGrad();
  from_seed(
      "StatelessParameterizedTruncatedNormal(shape: S, seed: Tseed, means: dtype, "
      "stddevs: dtype, minvals: dtype, maxvals: dtype) -> output: dtype",
      kTruncatedNormal, "S", kFloating)
      .Grad(TruncatedNormalGrad, kSaveInputs | kSaveOutputs);
}

}  // namespace
}  // namespace rillflow
