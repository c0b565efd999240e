#include <cmath>
#include <numbers>

#include "tensorflow/core/kernels/cpu/elementwise/broadcast.h"
#include "tensorflow/core/kernels/cpu/special/functions.h"
#include "tensorflow/core/kernels/cpu/special/loops.h"
#include "tensorflow/core/ops/math/formula_op.h"

namespace rillflow::special {
namespace {

using std::numbers::pi;

// An element's work, roughly, in streamed additions.
constexpr int kCost = 32;

OpDef& SpecialOp(std::string_view signature, Loop (*find)(DType), DTypeSet types = kFloating) {
  const auto kernel = [find](KernelContext& context) {
    SmallVector<const Tensor*, 3> inputs;
    for (int i = 0; i < context.num_inputs(); ++i) inputs.push_back(&context.input(i));
    RunLoop(find(context.dtype(0)), inputs, context.output(), kCost);
  };
  return Op(signature)
      .Types("T", types)
      .Shape(BroadcastInputs)
      .Cpu(kernel)
      .Fusible([find](const ShapeContext& context) { return LoopStep{find(context.dtype(0))}; });
}

// The derivative, from the input x and the output y.
using Slope = Value (*)(const Value& x, const Value& y);
#define RF_SLOPE(...) [](const Value& x, const Value& y) { return __VA_ARGS__; }

void Unary(std::string_view name, Loop (*find)(DType), Slope slope) {
  const auto gradient = [slope](GradContext& context) {
    context.set(0, context.grad() * slope(context.input(0), context.output()));
  };
  SpecialOp(Intern(StrCat(name, "(x: T) -> y: T")), find)
      .Grad(gradient, kSaveInputs | kSaveOutputs);
}

Value Of(std::string_view op, const Value& x) { return Call(op, {x}); }
Value Wide(const Value& x) { return Cast(x, DType::kFloat64); }

// The quotient, with its limit where the divisor is zero.
Value Ratio(const Value& dividend, const Value& divisor, double limit) {
  const Value is_zero = Compare("Equal", divisor, 0);
  return Where(is_zero, limit, dividend / Where(is_zero, 1, divisor));
}

// The density is taken in float64, since its logarithm cancels for large parameters.
void SetDensityGrad(GradContext& context, int i, const Value& grad, const Value& logarithm) {
  context.set(i, context.Unbroadcast(i, grad * Cast(Of("Exp", logarithm), grad.dtype())));
}

GradFunction IncompleteGammaGrad(bool is_upper) {
  return [is_upper](GradContext& context) {
    const Value grad = is_upper ? -context.grad() : context.grad();
    SetBroadcastGrad(context, 0, [&] {
      return grad * Call("IgammaGradA", {context.input(0), context.input(1)});
    });
    if (!context.needs(1)) return;
    const Value a = Wide(context.input(0)), x = Wide(context.input(1));
    SetDensityGrad(context, 1, grad, Call("Xlogy", {a - 1, x}) - x - Of("Lgamma", a));
  };
}

void IncompleteBetaGrad(GradContext& context) {
  if (!context.needs(2)) return;
  const Value a = Wide(context.input(0)), b = Wide(context.input(1)), x = Wide(context.input(2));
  const Value log_beta = Of("Lgamma", a) + Of("Lgamma", b) - Of("Lgamma", a + b);
  SetDensityGrad(context, 2, context.grad(),
                 Call("Xlogy", {a - 1, x}) + Call("Xlog1py", {b - 1, -x}) - log_beta);
}

void PolygammaGrad(GradContext& context) {
  SetBroadcastGrad(context, 1, [&] {
    return context.grad() * Call("Polygamma", {context.input(0) + 1, context.input(1)});
  });
}

void ZetaGrad(GradContext& context) {
  const Value& x = context.input(0);
  SetBroadcastGrad(context, 1,
                   [&] { return -x * context.grad() * Call("Zeta", {x + 1, context.input(1)}); });
}

double NextFloat(double x, double y) { return std::nextafterf(x, y); }
double NextDouble(double x, double y) { return std::nextafter(x, y); }

void NextAfterGrad(GradContext& context) {
  SetBroadcastGrad(context, 0, [&] { return context.grad(); });
  SetBroadcastGrad(context, 1, [&] { return ZerosLike(context.grad()); });
}

RF_OP_FAMILY(GammaFunctions) {
  Unary("Lgamma", FindLoop<LogGamma, LogGammaOfFloats>, RF_SLOPE(Of("Digamma", x)));
  Unary("Digamma", FindLoop<Digamma, DigammaOfFloats>,
        RF_SLOPE(Call("Polygamma", {Scalar(x.dtype(), 1), x})));
  SpecialOp("Polygamma(a: T, x: T) -> z: T", FindLoop<Polygamma>).Grad(PolygammaGrad, kSaveInputs);
  SpecialOp("Zeta(x: T, q: T) -> z: T", FindLoop<Zeta>).Grad(ZetaGrad, kSaveInputs);
  SpecialOp("Igamma(a: T, x: T) -> z: T", FindLoop<LowerGamma>)
      .Grad(IncompleteGammaGrad(false), kSaveInputs);
  SpecialOp("Igammac(a: T, x: T) -> z: T", FindLoop<UpperGamma>)
      .Grad(IncompleteGammaGrad(true), kSaveInputs);
  SpecialOp("IgammaGradA(a: T, x: T) -> z: T", FindLoop<LowerGammaByShape>);
  SpecialOp("RandomGammaGrad(alpha: T, sample: T) -> output: T", FindLoop<GammaQuantileByShape>);
  SpecialOp("Betainc(a: T, b: T, x: T) -> z: T", FindLoop<IncompleteBeta>)
      .Grad(IncompleteBetaGrad, kSaveInputs);
}

RF_OP_FAMILY(BesselFunctions) {
  Unary("BesselI0", FindLoop<BesselI0>, RF_SLOPE(Of("BesselI1", x)));
  Unary("BesselI1", FindLoop<BesselI1>, RF_SLOPE(Of("BesselI0", x) - Ratio(y, x, 0.5)));
  Unary("BesselI0e", FindLoop<ScaledBesselI0, ScaledBesselI0OfFloats>,
        RF_SLOPE(Of("BesselI1e", x) - Of("Sign", x) * y));
  Unary("BesselI1e", FindLoop<ScaledBesselI1, ScaledBesselI1OfFloats>,
        RF_SLOPE(Of("BesselI0e", x) - Of("Sign", x) * y - Ratio(y, x, 0.5)));
  Unary("BesselJ0", FindLoop<BesselJ0>, RF_SLOPE(-Of("BesselJ1", x)));
  Unary("BesselJ1", FindLoop<BesselJ1>, RF_SLOPE(Of("BesselJ0", x) - Ratio(y, x, 0.5)));
  Unary("BesselK0", FindLoop<BesselK0>, RF_SLOPE(-Of("BesselK1", x)));
  Unary("BesselK1", FindLoop<BesselK1>, RF_SLOPE(-Of("BesselK0", x) - y / x));
  Unary("BesselK0e", FindLoop<ScaledBesselK0>, RF_SLOPE(y - Of("BesselK1e", x)));
  Unary("BesselK1e", FindLoop<ScaledBesselK1>, RF_SLOPE(y - y / x - Of("BesselK0e", x)));
  Unary("BesselY0", FindLoop<BesselY0>, RF_SLOPE(-Of("BesselY1", x)));
  Unary("BesselY1", FindLoop<BesselY1>, RF_SLOPE(Of("BesselY0", x) - y / x));
}

RF_OP_FAMILY(OtherSpecialFunctions) {
  Unary("Erfinv", FindLoop<InverseErf, InverseErfOfFloats>,
        RF_SLOPE(std::sqrt(pi) / 2 * Of("Exp", Square(y))));
  Unary("Ndtri", FindLoop<NormalQuantile, NormalQuantileOfFloats>,
        RF_SLOPE(std::sqrt(2 * pi) * Of("Exp", Square(y) * 0.5)));
  Unary("Dawsn", FindLoop<Dawson>, RF_SLOPE(1 - 2 * x * y));
  Unary("Expint", FindLoop<ExponentialIntegral>, RF_SLOPE(Of("Exp", x) / x));
  Unary("FresnelCos", FindLoop<FresnelCosine>, RF_SLOPE(Of("Cos", pi / 2 * Square(x))));
  Unary("FresnelSin", FindLoop<FresnelSine>, RF_SLOPE(Of("Sin", pi / 2 * Square(x))));
  Unary("Spence", FindLoop<Spence>, RF_SLOPE(Ratio(Of("Log", x), 1 - x, -1)));
  const auto find_next = [](DType dtype) -> Loop {
    return dtype == DType::kFloat32 ? ScalarLoop<NextFloat, float> : ScalarLoop<NextDouble>;
  };
  SpecialOp("NextAfter(x1: T, x2: T) -> output: T", find_next, kFullFloats).Grad(NextAfterGrad);
}

}  // namespace
}  // namespace rillflow::special
