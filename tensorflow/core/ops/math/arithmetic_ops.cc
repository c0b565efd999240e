// Arithmetic on two broadcast operands.
#include "tensorflow/core/ops/math/formula_op.h"

namespace rillflow {
namespace {

void AddGrad(GradContext& context) {
  const Value gradient = context.grad();
  for (int i : {0, 1}) SetBroadcastGrad(context, i, [&] { return gradient; });
}

// Negating after the sum touches fewer elements.
void SetNegatedGrad(GradContext& context, int i, FunctionRef<Value()> make) {
  if (context.needs(i)) context.set(i, -context.Unbroadcast(i, make()));
}

void SubGrad(GradContext& context) {
  const Value gradient = context.grad();
  SetBroadcastGrad(context, 0, [&] { return gradient; });
  SetNegatedGrad(context, 1, [&] { return gradient; });
}

void MulGrad(GradContext& context) {
  const Value gradient = context.grad();
  for (int i : {0, 1}) {
    SetBroadcastGrad(context, i, [&] { return gradient * Conj(context.input(1 - i)); });
  }
}

void MulNoNanGrad(GradContext& context) {
  const Value gradient = context.grad();
  SetBroadcastGrad(context, 0,
                   [&] { return Call("MulNoNan", {gradient, Conj(context.input(1))}); });
  SetBroadcastGrad(context, 1,
                   [&] { return Call("MulNoNan", {Conj(context.input(0)), gradient}); });
}

// Both gradients of a quotient follow from the numerator's.
void SetQuotientGrads(GradContext& context, const Value& of_numerator) {
  SetBroadcastGrad(context, 0, [&] { return of_numerator; });
  SetNegatedGrad(context, 1, [&] { return of_numerator * Conj(context.output()); });
}

void DivGrad(GradContext& context) {
  SetQuotientGrads(context, Apply(context.op(), {context.grad(), Conj(context.input(1))})[0]);
}

Value BothZero(const Value& x, const Value& y) {
  return Call("LogicalAnd", {Compare("Equal", x, 0), Compare("Equal", y, 0)});
}

void XdivyGrad(GradContext& context) {
  const Value undefined = BothZero(context.input(0), context.input(1));
  SetQuotientGrads(
      context, Where(undefined, 0, context.grad()) / Where(undefined, 1, Conj(context.input(1))));
}

GradFunction RemainderGrad(std::string_view quotient_op) {
  return [quotient_op](GradContext& context) {
    const Value gradient = context.grad();
    SetBroadcastGrad(context, 0, [&] { return gradient; });
    SetNegatedGrad(context, 1, [&] {
      return gradient * Call(quotient_op, {context.input(0), context.input(1)});
    });
  };
}

// The gradient goes to x where `comparison` holds, and elsewhere to y.
GradFunction ExtremumGrad(std::string_view comparison) {
  return [comparison](GradContext& context) {
    const Value gradient = context.grad();
    const Value is_x = Call(comparison, {context.input(0), context.input(1)});
    SetBroadcastGrad(context, 0, [&] { return Where(is_x, gradient, 0); });
    SetBroadcastGrad(context, 1, [&] { return Where(is_x, 0, gradient); });
  };
}

void SquaredDifferenceGrad(GradContext& context) {
  // The result is real even if its dtype is not, so only the gradient's real part counts.
  const Value gradient = context.grad();
  const Value of_x = (gradient + Conj(gradient)) * (context.input(0) - context.input(1));
  SetBroadcastGrad(context, 0, [&] { return of_x; });
  SetNegatedGrad(context, 1, [&] { return of_x; });
}

bool IsNonzeroNumber(const Value& x) {
  const Tensor* known = x.constant();
  return known && known->size() == 1 && kReal.contains(x.dtype()) && known->DoubleAt(0) != 0;
}

void PowGrad(GradContext& context) {
  const Value gradient = context.grad(), x = Conj(context.input(0)), y = Conj(context.input(1));
  SetBroadcastGrad(context, 0, [&] {
    // The slope of x^0 at zero is 0, not 0 / 0. Enough derivatives of any whole power come to that.
    const Value base = IsNonzeroNumber(y) ? x : Where(BothZero(x, y), 1, x);
    return gradient * (y * Call("Pow", {base, y - 1}));
  });
  SetBroadcastGrad(context, 1, [&] {
    const Value has_log = Compare(kComplex.contains(x.dtype()) ? "NotEqual" : "Greater", x, 0);
    return gradient * Conj(context.output()) * Call("Log", {Where(has_log, x, 1)});
  });
}

// For x log(y + shift).
GradFunction XlogGrad(std::string_view logarithm, double shift) {
  return [logarithm, shift](GradContext& context) {
    const Value gradient = context.grad(), x = Conj(context.input(0)), y = Conj(context.input(1));
    SetBroadcastGrad(context, 0, [&] { return gradient * Call(logarithm, {y}); });
    SetBroadcastGrad(context, 1,
                     [&] { return gradient * Call("Xdivy", {x, shift ? y + shift : y}); });
  };
}

void Atan2Grad(GradContext& context) {
  const Value &y = context.input(0), &x = context.input(1);
  const Value scaled = context.grad() / (Square(x) + Square(y));
  SetBroadcastGrad(context, 0, [&] { return scaled * x; });
  SetNegatedGrad(context, 1, [&] { return scaled * y; });
}

RF_OP_FAMILY(Arithmetic) {
  using enum Formula;
  constexpr Saved kForQuotient = SaveInput(1) | SaveOutput(0);
  constexpr Saved kEverything = kSaveInputs | kSaveOutputs;
  BinaryOp("Add", kAdd, kNumeric | DType::kString).Grad(AddGrad);
  BinaryOp("AddV2", kAdd, kNumeric).Grad(AddGrad);
  BinaryOp("Sub", kSub, kNumeric).Grad(SubGrad);
  BinaryOp("Mul", kMul, kNumeric).Grad(MulGrad, kSaveInputs);
  BinaryOp("MulNoNan", kMulNoNan, kInexact).Grad(MulNoNanGrad, kSaveInputs);
  BinaryOp("Div", kDiv, kNumeric).Grad(DivGrad, kForQuotient);
  BinaryOp("RealDiv", kDiv, kInexact).Grad(DivGrad, kForQuotient);
  BinaryOp("DivNoNan", kDivNoNan, kInexact).Grad(DivGrad, kForQuotient);
  BinaryOp("Xdivy", kXdivy, kInexact).Grad(XdivyGrad, kEverything);
  BinaryOp("FloorDiv", kFloorDiv, kReal).NoGrad();
  BinaryOp("TruncateDiv", kTruncateDiv, kReal).NoGrad();
  BinaryOp("FloorMod", kFloorMod, kReal).Grad(RemainderGrad("FloorDiv"), kSaveInputs);
  for (const char* name : {"Mod", "TruncateMod"}) {
    BinaryOp(name, kTruncateMod, kFloating | kIndices)
        .Grad(RemainderGrad("TruncateDiv"), kSaveInputs);
  }
  BinaryOp("Maximum", kMaximum, kReal).Grad(ExtremumGrad("GreaterEqual"), kSaveInputs);
  BinaryOp("Minimum", kMinimum, kReal).Grad(ExtremumGrad("LessEqual"), kSaveInputs);
  BinaryOp("SquaredDifference", kSquaredDifference, kInexact | kIndices)
      .Grad(SquaredDifferenceGrad, kSaveInputs);
  BinaryOp("Pow", kPow, kInexact | kSignedIntegers).Grad(PowGrad, kEverything);
  BinaryOp("Xlogy", kXlogy, kInexact).Grad(XlogGrad("Log", 0), kSaveInputs);
  BinaryOp("Xlog1py", kXlog1py, kInexact).Grad(XlogGrad("Log1p", 1), kSaveInputs);
  FormulaOp("Atan2(y: T, x: T) -> z: T", kAtan2, kFloating).Grad(Atan2Grad, kSaveInputs);
}

}  // namespace
}  // namespace rillflow
