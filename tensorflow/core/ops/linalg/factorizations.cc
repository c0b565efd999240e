#include "tensorflow/core/kernels/cpu/linalg/factorizations.h"

#include <algorithm>

#include "tensorflow/core/batching/rules.h"
#include "tensorflow/core/ops/linalg/matrices.h"

namespace rillflow::matrices {
namespace {

void CholeskyGrad(GradContext& context) {
  const Value& lower = context.output();
  const Value middle = MirrorLower(AdjointTimes(lower, context.grad())) * 0.5;
  const Value half = SolveTriangular(lower, middle, true, true);
  context.set(0, SolveTriangular(lower, Adjoint(half), true, true));
}

void DeterminantShape(ShapeContext& context) {
  const Shape batch = SquareShape(context).Slice(0, -2);
  for (int i = 0; i < context.num_outputs(); ++i) context.set_output_shape(i, batch);
}

void DeterminantCpu(KernelContext& context) {
  Determinants(context.input(0), context.output(0),
               context.num_outputs() > 1 ? context.output(1) : Tensor());
}

// The conjugates of a matrix's cofactors, by a formula that needs no inverse.
Value CofactorsFromSvd(const Value& matrix) {
  const Values parts = Apply("Svd", {matrix});
  const Value &s = parts[0], &u = parts[1], v_adjoint = Adjoint(parts[2]);
  const auto products = [&](bool reverse) {
    return Call("Cumprod", {s, Int(-1)}, {{"exclusive", true}, {"reverse", reverse}});
  };
  const Value phase = Call("MatrixDeterminant", {Call("BatchMatMulV2", {u, v_adjoint})});
  const Value others = AsColumn(Conj(phase)) * products(false) * products(true);
  return Call("BatchMatMulV2", {u, AsColumn(others) * v_adjoint});
}

// Singular matrices take the SVD. The others take the inverse, whose derivatives stay finite where
// singular values repeat. Each way gets a harmless stand-in for the other's matrices.
void DeterminantGrad(GradContext& context) {
  const Value a = context.input(0), zero = Scalar(a.dtype(), 0);
  const Value determinant = AsColumn(AsColumn(context.output()));
  const Value is_singular = Call("Equal", {determinant, zero});
  const auto choose = [&](const Value& singular, const Value& regular) {
    return Call("SelectV2", {is_singular, singular, regular});
  };
  const Value rows = Call("Range", {Int(0), SizeOf(a, -1), Int(1)});
  const Value identity = Cast(Call("Equal", {AsColumn(rows), rows}), a.dtype());
  const Value inverse = Call("MatrixInverse", {choose(identity, a)}, {{"adjoint", true}});
  context.set(0, AsColumn(AsColumn(context.grad())) *
                     choose(CofactorsFromSvd(choose(a, zero)), Conj(determinant) * inverse));
}

void LogDeterminantGrad(GradContext& context) {
  Value factor = RealPart(context.grad(1));
  if (kComplex.contains(factor.dtype()) && context.raw_grad(0)) {
    const Value turn = context.grad(0) * Conj(context.output(0));
    factor = factor + turn - RealPart(turn);
  }
  const Value inverse = Call("MatrixInverse", {context.input(0)}, {{"adjoint", true}});
  context.set(0, AsColumn(AsColumn(factor)) * inverse);
}

void LuShape(ShapeContext& context) {
  SameSquareShape(context);
  context.set_output_shape(1, context.output_shape(0).Slice(0, -1));
}

void QrShape(ShapeContext& context) {
  const Shape &input = context.shape(0), batch = input.Slice(0, -2);
  RequireMinRank(input, 2, "the matrix");
  const int64_t rows = input.dim(-2), columns = input.dim(-1);
  const int64_t inner = context.attr("full_matrices").as_bool() ? rows : std::min(rows, columns);
  context.set_output_shape(0, Concatenate(batch, {rows, inner}));
  context.set_output_shape(1, Concatenate(batch, {inner, columns}));
}

// For a square `r`.
Value TallQrGradient(const Value& q, const Value& r, const Value& q_grad, const Value& r_grad) {
  const Value middle = MirrorLower(TimesAdjoint(r, r_grad) - AdjointTimes(q_grad, q));
  return Adjoint(SolveTriangular(r, Adjoint(q_grad + Times(q, middle)), false, false));
}

void QrGrad(GradContext& context) {
  const int64_t rows = context.input_shape(0).dim(-2), columns = context.input_shape(0).dim(-1);
  if (context.attr("full_matrices").as_bool() && (rows < 0 || rows > columns)) {
    Throw(Code::kUnimplemented,
          "with full_matrices, there is a gradient only if the rows are known ",
          "not to outnumber the columns, but the shape is ", context.input_shape(0));
  }
  const Value &q = context.output(0), &r = context.output(1), r_grad = context.grad(1);
  if (columns >= 0 && rows >= columns) {
    return context.set(0, TallQrGradient(q, r, context.grad(0), r_grad));
  }
  // The leading square decides Q, and the rest of R is Q^H times the rest of the input.
  const Value size = SizeOf(q, -1), rest_grad = Span(r_grad, -1, size, {});
  const Value q_grad = context.grad(0) + TimesAdjoint(Times(q, Span(r, -1, size, {})), rest_grad);
  const Value leading =
      TallQrGradient(q, Span(r, -1, {}, size), q_grad, Span(r_grad, -1, {}, size));
  context.set(0, Concat({leading, Times(q, rest_grad)}, -1));
}

OpDef& MatrixOp(std::string_view signature) {
  return Op(signature).Types("T", kInexact).Batch(BatchLeadingAxes());
}

Kernel WithTwoOutputs(void (*factor)(const Tensor&, const Tensor&, const Tensor&)) {
  return [factor](KernelContext& context) {
    factor(context.input(0), context.output(0), context.output(1));
  };
}

RF_OP_FAMILY(Factorizations) {
  MatrixOp("Cholesky(input: T) -> output: T")
      .Shape(SameSquareShape)
      .Cpu([](KernelContext& context) { CholeskyFactors(context.input(0), context.output()); })
      .Grad(CholeskyGrad, SaveOutput(0));
  MatrixOp("MatrixDeterminant(input: T) -> output: T")
      .Shape(DeterminantShape)
      .Cpu(DeterminantCpu)
      .Grad(DeterminantGrad, SaveInput(0) | SaveOutput(0));
  MatrixOp("LogMatrixDeterminant(input: T) -> sign: T, log_abs_determinant: T")
      .Shape(DeterminantShape)
      .Cpu(DeterminantCpu)
      .Grad(LogDeterminantGrad, SaveInput(0) | SaveOutput(0));
  MatrixOp("Lu(input: T; output_idx_type: type = int32) -> lu: T, p: output_idx_type")
      .Types("output_idx_type", kIndices)
      .Shape(LuShape)
      .Cpu(WithTwoOutputs(LuFactors));
  MatrixOp("Qr(input: T; full_matrices: bool = false) -> q: T, r: T")
      .Shape(QrShape)
      .Cpu(WithTwoOutputs(QrFactors))
      .Grad(QrGrad, kSaveOutputs);
}

}  // namespace
}  // namespace rillflow::matrices
