// Activation functions and their gradient ops. GELU and SiLU, for which TensorFlow has no op, are
// private ones.
#include "tensorflow/core/ops/math/formula_op.h"

namespace rillflow {
namespace {

constexpr double kRootHalf = 0.7071067811865476, kNormalPeak = 0.3989422804014327;

OpDef& Activation(std::string_view name, Formula formula, DTypeSet types) {
  return FormulaOp(Intern(StrCat(name, "(features: T) -> activations: T")), formula, types);
}

// Such an op gives `gradients` times a slope that depends on its other input, x. `rule` gives g
// times the derivative of that slope, and is null if it is zero.
void SetSlopeGrad(OpDef& op, UnaryRule rule) {
  const auto gradient = [rule](GradContext& context) {
    const Value incoming = context.grad();
    const Value& x = context.input(1);
    SetBroadcastGrad(context, 0,
                     [&] { return Apply(context.op(), {incoming, x}, context.attrs())[0]; });
    SetBroadcastGrad(context, 1, [&] {
      return rule ? rule(incoming * context.input(0), x) : ZerosLike(incoming);
    });
  };
  op.Grad(gradient, rule ? kSaveInputs : SaveInput(1));
}

OpDef& SlopeOp(std::string_view name, std::string_view input, Formula formula, DTypeSet types) {
  return FormulaOp(Intern(StrCat(name, "(gradients: T, ", input, ": T) -> backprops: T")), formula,
                   types);
}

Value Sigmoid(const Value& x) { return Call("Sigmoid", {x}); }
Value NormalDistribution(const Value& x) { return 0.5 * Call("Erfc", {x * -kRootHalf}); }
Value GeluGate(const Value& x) { return x * (kGeluLinear + kGeluCubic * Square(x)); }

// The slope of x sigmoid(u), given u and x du/dx.
Value GateSlope(const Value& u, const Value& growth) {
  return Sigmoid(u) * (1 + growth * Sigmoid(-u));
}

// Adds `name` and its gradient op, whose own gradient is that of its expansion.
void PrivateActivation(std::string_view name, Formula formula, Formula slope_formula,
                       Value (*gate)(const Value&), Value (*slope)(const Value&)) {
  const OpDef& slope_op = SlopeOp(StrCat(name, "Grad"), "features", slope_formula, kFloating)
                              .Expand([slope](ExpandContext& context) {
                                context.set_output(0, context.input(0) * slope(context.input(1)));
                              });
  const auto gradient = [op_name = slope_op.name](GradContext& context) {
    context.set(0, Call(op_name, {context.grad(), context.input(0)}));
  };
  Activation(name, formula, kFloating)
      .Grad(gradient, SaveInput(0))
      .Expand([gate](ExpandContext& context) {
        context.set_output(0, context.input(0) * gate(context.input(0)));
      });
}

void LeakyReluGrad(GradContext& context) {
  context.set(0, Call("LeakyReluGrad", {context.grad(), context.input(0)},
                      {{"alpha", context.attr("alpha")}}));
}

RF_OP_FAMILY(Rectifiers) {
  using enum Formula;
  // These two tell their slope from their result, which the next layer keeps anyway.
  GradFromOutput(Activation("Relu", kRelu, kReal), RF_RULE(Call("ReluGrad", {g, x})));
  GradFromOutput(Activation("Relu6", kRelu6, kReal), RF_RULE(Call("Relu6Grad", {g, x})));
  SetSlopeGrad(SlopeOp("ReluGrad", "features", kReluGrad, kReal), nullptr);
  SetSlopeGrad(SlopeOp("Relu6Grad", "features", kRelu6Grad, kReal), nullptr);
  FormulaOp("LeakyRelu(features: T; alpha: float = 0.2) -> activations: T", kLeakyRelu, kFloating,
            "alpha")
      .Grad(LeakyReluGrad, SaveInput(0));
  SetSlopeGrad(
      FormulaOp("LeakyReluGrad(gradients: T, features: T; alpha: float = 0.2) -> backprops: T",
                kLeakyReluGrad, kFloating, "alpha"),
      nullptr);
}

RF_OP_FAMILY(SmoothActivations) {
  using enum Formula;
  const UnaryRule where_negative = RF_RULE(Where(Compare("Less", x, 0), g, 0));
  GradFromOutput(Activation("Elu", kElu, kFloating), RF_RULE(Call("EluGrad", {g, x})));
  SetSlopeGrad(SlopeOp("EluGrad", "outputs", kEluGrad, kFloating), where_negative);
  GradFromOutput(Activation("Selu", kSelu, kFloating), RF_RULE(Call("SeluGrad", {g, x})));
  SetSlopeGrad(SlopeOp("SeluGrad", "outputs", kSeluGrad, kFloating), where_negative);
  GradFromInput(Activation("Softplus", kSoftplus, kFloating),
                RF_RULE(Call("SoftplusGrad", {g, x})));
  SetSlopeGrad(SlopeOp("SoftplusGrad", "features", kSoftplusGrad, kFloating),
               RF_RULE(Sigmoid(x) * Sigmoid(-x) * g));
  GradFromInput(Activation("Softsign", kSoftsign, kFloating),
                RF_RULE(Call("SoftsignGrad", {g, x})));
  SetSlopeGrad(
      SlopeOp("SoftsignGrad", "features", kSoftsignGrad, kFloating),
      RF_RULE(-2 * Call("Sign", {x}) * Call("SoftsignGrad", {g, x}) / (1 + Call("Abs", {x}))));

  PrivateActivation("_Gelu", kGelu, kGeluGrad, NormalDistribution, [](const Value& x) {
    return NormalDistribution(x) + kNormalPeak * x * Call("Exp", {-0.5 * Square(x)});
  });
  PrivateActivation(
      "_ApproximateGelu", kApproximateGelu, kApproximateGeluGrad,
      [](const Value& x) { return Sigmoid(GeluGate(x)); },
      [](const Value& x) {
        return GateSlope(GeluGate(x), x * (kGeluLinear + 3 * kGeluCubic * Square(x)));
      });
  PrivateActivation("_Silu", kSilu, kSiluGrad, Sigmoid,
                    [](const Value& x) { return GateSlope(x, x); });
}

}  // namespace
}  // namespace rillflow
