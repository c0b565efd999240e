// Putting complex numbers together and taking them apart.
#include "tensorflow/core/ops/math/formula_op.h"

namespace rillflow {
namespace {

void SamePrecisionShape(ShapeContext& context) {
  const DType from = context.dtype(0), to = context.output_dtype(0);
  RF_REQUIRE(RealDType(from) == RealDType(to),
             "Tout must have the precision of the input, which is ", from, ", but is ", to);
  BroadcastInputs(context);
}

OpDef& PartOp(std::string_view name, Formula formula, std::string_view input = "input",
              std::string_view output = "output") {
  return FormulaOp(
             Intern(StrCat(name, "(", input, ": T; Tout: type = float32) -> ", output, ": Tout")),
             formula, kComplex)
      .Types("Tout", kFullFloats)
      .Shape(SamePrecisionShape);
}

Value Imaginary(const Value& x) {
  const DType dtype = x.dtype() == DType::kFloat32 ? DType::kComplex64 : DType::kComplex128;
  return Call("Complex", {Scalar(x.dtype(), 0), x}, {{"Tout", dtype}});
}

void ComplexGrad(GradContext& context) {
  const Value gradient = context.grad();
  for (int i : {0, 1}) {
    SetBroadcastGrad(context, i, [&] {
      return Call(i == 0 ? "Real" : "Imag", {gradient}, {{"Tout", context.input_dtype(i)}});
    });
  }
}

RF_OP_FAMILY(ComplexParts) {
  using enum Formula;
  FormulaOp("Complex(real: T, imag: T; Tout: type = complex64) -> out: Tout", kMakeComplex,
            kFullFloats)
      .Types("Tout", kComplex)
      .Shape(SamePrecisionShape)
      .Grad(ComplexGrad);
  FormulaOp("Conj(input: T) -> output: T", kConj, kComplex).Grad([](GradContext& context) {
    context.set(0, Conj(context.grad()));
  });
  PartOp("Real", kRealPart).Grad([](GradContext& context) {
    context.set(0, Cast(context.grad(), context.input_dtype(0)));
  });
  PartOp("Imag", kImaginaryPart).Grad([](GradContext& context) {
    context.set(0, Imaginary(context.grad()));
  });
  GradFromInput(PartOp("Angle", kAngle), RF_RULE(Call("DivNoNan", {Imaginary(g), Conj(x)})));
  GradFromInput(PartOp("ComplexAbs", kComplexAbs, "x", "y"),
                RF_RULE(Cast(g, x.dtype()) * Call("Sign", {x})));
}

}  // namespace
}  // namespace rillflow
