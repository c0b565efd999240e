// Element i of each of the three diagonals lies in row i, so the first below the main one and the
// last above it are not read.
#include "tensorflow/core/batching/rules.h"
#include "tensorflow/core/kernels/cpu/linalg/solve.h"
#include "tensorflow/core/ops/linalg/matrices.h"

namespace rillflow::matrices {
namespace {

// Checks that input i holds `count` diagonals for the right-hand side.
Shape MergeDiagonals(const ShapeContext& context, int i, int64_t count, const Shape& rhs) {
  const Shape& diagonals = context.shape(i);
  RequireMinRank(diagonals, 2, "the diagonals");
  RequireMinRank(rhs, 2, "rhs");
  RF_REQUIRE(Compatible(diagonals.dim(-2), count), "expected ", count,
             " diagonals in the last axis but one, but the shape is ", diagonals);
  return Concatenate(
      MergeShapes(diagonals.Slice(0, -2), rhs.Slice(0, -2), "the batch shapes"),
      {MergeDims(diagonals.dim(-1), rhs.dim(-2), "the diagonals' length and the rows of rhs"),
       rhs.dim(-1)});
}

// Each row takes the values of the next, or of the previous one. The row left over is zero.
Value NextRows(const Value& x) {
  return Concat({Span(x, -2, Int(1), {}), ZerosLike(Span(x, -2, {}, Int(1)))}, -2);
}
Value PreviousRows(const Value& x) {
  return Concat({ZerosLike(Span(x, -2, {}, Int(1))), Span(x, -2, {}, Int(-1))}, -2);
}

// The three diagonals of a b^H, as rows.
Values ProductDiagonals(const Value& a, const Value& b) {
  const Value conjugate = Conj(b);
  const auto row = [&](const Value& other) { return AsRow(Sum(a * other, {-1})); };
  return {row(NextRows(conjugate)), row(conjugate), row(PreviousRows(conjugate))};
}

// The diagonals of the adjoint, from and as rows.
Values AdjointDiagonals(const Value& above, const Value& main, const Value& below) {
  return {Conj(Adjoint(NextRows(Adjoint(below)))), Conj(main),
          Conj(Adjoint(PreviousRows(Adjoint(above))))};
}

void SolveShape(ShapeContext& context) {
  RF_REQUIRE(
      context.attr("partial_pivoting").as_bool() || !context.attr("perturb_singular").as_bool(),
      "perturb_singular needs partial_pivoting");
  context.set_output_shape(0, MergeDiagonals(context, 0, 3, context.shape(1)));
}

void SolveCpu(KernelContext& context) {
  SolveTridiagonalSystems(context.input(0), context.input(1),
                          context.attr("partial_pivoting").as_bool(),
                          context.attr("perturb_singular").as_bool(), context.output());
}

void SolveGrad(GradContext& context) {
  const Values rows = Apply("Split", {Int(-2), context.input(0)}, {{"num_split", 3}});
  const Value adjoint = Concat(AdjointDiagonals(rows[0], rows[1], rows[2]), -2);
  const Value rhs = Call("TridiagonalSolve", {adjoint, context.grad()}, context.attrs());
  if (context.needs(1)) context.set(1, rhs);
  if (context.needs(0)) context.set(0, -Concat(ProductDiagonals(rhs, context.output()), -2));
}

void MultiplyShape(ShapeContext& context) {
  Shape shape = context.shape(3);
  for (int i = 0; i < 3; ++i) shape = MergeDiagonals(context, i, 1, shape);
  context.set_output_shape(0, shape);
}

void MultiplyCpu(KernelContext& context) {
  MultiplyTridiagonals(context.input(0), context.input(1), context.input(2), context.input(3),
                       context.output());
}

void MultiplyGrad(GradContext& context) {
  const Value grad = context.grad();
  if (context.needs(0) || context.needs(1) || context.needs(2)) {
    const Values diagonals = ProductDiagonals(grad, context.input(3));
    for (int i = 0; i < 3; ++i) {
      if (context.needs(i)) context.set(i, diagonals[i]);
    }
  }
  if (!context.needs(3)) return;
  Values inputs = AdjointDiagonals(context.input(0), context.input(1), context.input(2));
  inputs.push_back(grad);
  context.set(3, Call("TridiagonalMatMul", inputs));
}

RF_OP_FAMILY(Tridiagonal) {
  Op("TridiagonalSolve(diagonals: T, rhs: T; partial_pivoting: bool = true, "
     "perturb_singular: bool = false) -> output: T")
      .Types("T", kFullFloats | kComplex)
      .Shape(SolveShape)
      .Cpu(SolveCpu)
      .Grad(SolveGrad, SaveInput(0) | SaveOutput(0))
      .Batch(BatchLeadingAxes(2));
  Op("TridiagonalMatMul(superdiag: T, maindiag: T, subdiag: T, rhs: T) -> output: T")
      .Types("T", kFullFloats | kComplex)
      .Shape(MultiplyShape)
      .Cpu(MultiplyCpu)
      .Grad(MultiplyGrad, kSaveInputs)
      .Batch(BatchLeadingAxes(4));
}

}  // namespace
}  // namespace rillflow::matrices
