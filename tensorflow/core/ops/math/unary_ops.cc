// Functions of one number, and the ops that compute the gradients of some in one pass.
#include "tensorflow/core/ops/math/formula_op.h"

namespace rillflow {
namespace {

constexpr double kTwoOverRootPi = 1.1283791670955126;

// Without the cancellation of squaring first.
Value OneMinusSquare(const Value& x) { return (1 - x) * (1 + x); }

Value SignGrad(const Value& gradient, const Value& x) {
  if (!kComplex.contains(x.dtype())) return ZerosLike(x);
  const Value magnitude = Call("ComplexAbs", {x}, {{"Tout", RealDType(x.dtype())}});
  return Call("DivNoNan", {gradient - Square(Call("Sign", {x})) * Conj(gradient),
                           Cast(2 * magnitude, x.dtype())});
}

// Adds the op z = dy f(y), or dy conj(f(y)) if it `conjugates`. `rule` gives g f'(y).
void SlopeOp(std::string_view name, Formula formula, bool conjugates, UnaryRule rule) {
  const auto gradient = [conjugates, rule](GradContext& context) {
    const Value incoming = context.grad(), y = Conj(context.input(0));
    const Value& dy = context.input(1);
    SetBroadcastGrad(context, 0, [&] {
      return rule(conjugates ? Conj(incoming) * dy : incoming * Conj(dy), y);
    });
    SetBroadcastGrad(context, 1, [&] { return Apply(context.op(), {y, incoming})[0]; });
  };
  FormulaOp(Intern(StrCat(name, "(y: T, dy: T) -> z: T")), formula, kInexact)
      .Grad(gradient, kSaveInputs);
}

RF_OP_FAMILY(SignsAndRounding) {
  using enum Formula;
  UnaryOp("Neg", kNeg, kInexact | kSignedIntegers).Grad([](GradContext& context) {
    context.set(0, -context.grad());
  });
  GradFromInput(UnaryOp("Abs", kAbs, kFloating | kSignedIntegers), RF_RULE(Call("Sign", {x}) * g));
  GradFromInput(UnaryOp("Sign", kSign, kInexact | kSignedIntegers), SignGrad);
  UnaryOp("Floor", kFloor, kFloating).NoGrad();
  UnaryOp("Ceil", kCeil, kFloating).NoGrad();
  UnaryOp("Rint", kRound, kFloating).NoGrad();
  UnaryOp("Round", kRound, kFloating | kSignedIntegers).NoGrad();
}

RF_OP_FAMILY(PowersAndLogarithms) {
  using enum Formula;
  GradFromInput(UnaryOp("Square", kSquare, kNumeric), RF_RULE(Conj(x + x) * g));
  GradFromOutput(UnaryOp("Sqrt", kSqrt, kInexact), RF_RULE(Call("SqrtGrad", {x, g})));
  GradFromOutput(UnaryOp("Rsqrt", kRsqrt, kInexact), RF_RULE(Call("RsqrtGrad", {x, g})));
  for (const char* name : {"Reciprocal", "Inv"}) {
    GradFromOutput(UnaryOp(name, kReciprocal, kInexact), RF_RULE(Call("ReciprocalGrad", {x, g})));
    SlopeOp(StrCat(name, "Grad"), kReciprocalGrad, /*conjugates=*/true, RF_RULE(-2 * x * g));
  }
  SlopeOp("SqrtGrad", kSqrtGrad, /*conjugates=*/true, RF_RULE(-0.5 * g / Square(x)));
  SlopeOp("RsqrtGrad", kRsqrtGrad, /*conjugates=*/true, RF_RULE(-1.5 * Square(x) * g));
  GradFromOutput(UnaryOp("Exp", kExp, kInexact), RF_RULE(Conj(x) * g));
  GradFromInput(UnaryOp("Expm1", kExpm1, kInexact), RF_RULE(Call("Exp", {Conj(x)}) * g));
  GradFromInput(UnaryOp("Log", kLog, kInexact), RF_RULE(g / Conj(x)));
  GradFromInput(UnaryOp("Log1p", kLog1p, kInexact), RF_RULE(g / Conj(1 + x)));
}

RF_OP_FAMILY(Trigonometry) {
  using enum Formula;
  GradFromInput(UnaryOp("Sin", kSin, kInexact), RF_RULE(Call("Cos", {Conj(x)}) * g));
  GradFromInput(UnaryOp("Cos", kCos, kInexact), RF_RULE(-Call("Sin", {Conj(x)}) * g));
  GradFromOutput(UnaryOp("Tan", kTan, kInexact), RF_RULE(Conj(1 + Square(x)) * g));
  GradFromInput(UnaryOp("Asin", kAsin, kInexact),
                RF_RULE(Conj(Call("Rsqrt", {OneMinusSquare(x)})) * g));
  GradFromInput(UnaryOp("Acos", kAcos, kInexact),
                RF_RULE(-Conj(Call("Rsqrt", {OneMinusSquare(x)})) * g));
  GradFromInput(UnaryOp("Atan", kAtan, kInexact), RF_RULE(g / Conj(1 + Square(x))));
  GradFromInput(UnaryOp("Sinh", kSinh, kInexact), RF_RULE(Call("Cosh", {Conj(x)}) * g));
  GradFromInput(UnaryOp("Cosh", kCosh, kInexact), RF_RULE(Call("Sinh", {Conj(x)}) * g));
  GradFromOutput(UnaryOp("Asinh", kAsinh, kInexact), RF_RULE(g / Call("Cosh", {Conj(x)})));
  GradFromOutput(UnaryOp("Acosh", kAcosh, kInexact), RF_RULE(g / Call("Sinh", {Conj(x)})));
  GradFromInput(UnaryOp("Atanh", kAtanh, kInexact), RF_RULE(g / Conj(OneMinusSquare(x))));
}

RF_OP_FAMILY(Sigmoids) {
  using enum Formula;
  GradFromOutput(UnaryOp("Tanh", kTanh, kInexact), RF_RULE(Call("TanhGrad", {Conj(x), g})));
  SlopeOp("TanhGrad", kTanhGrad, /*conjugates=*/false, RF_RULE(-2 * x * g));
  GradFromOutput(UnaryOp("Sigmoid", kSigmoid, kInexact),
                 RF_RULE(Call("SigmoidGrad", {Conj(x), g})));
  SlopeOp("SigmoidGrad", kSigmoidGrad, /*conjugates=*/false, RF_RULE((1 - 2 * x) * g));
  GradFromInput(UnaryOp("Erf", kErf, kFloating),
                RF_RULE(Call("Exp", {-Square(x)}) * kTwoOverRootPi * g));
  GradFromInput(UnaryOp("Erfc", kErfc, kFloating),
                RF_RULE(Call("Exp", {-Square(x)}) * -kTwoOverRootPi * g));
}

}  // namespace
}  // namespace rillflow
