#include "tensorflow/core/kernels/cpu/linalg/solve.h"

#include <algorithm>

#include "tensorflow/core/batching/rules.h"
#include "tensorflow/core/kernels/cpu/linalg/spectra.h"
#include "tensorflow/core/ops/linalg/batches.h"
#include "tensorflow/core/ops/linalg/matrices.h"

namespace rillflow::matrices {
namespace {

// The matrix has `rows` rows, and the solution `unknowns`.
void SetSolutionShape(ShapeContext& context, int64_t rows, const int64_t* unknowns,
                      bool broadcasts) {
  const Shape& rhs = context.shape(1);
  RequireMinRank(rhs, 2, "rhs");
  rows = MergeDims(rows, rhs.dim(-2), "the rows of matrix and rhs");
  const Shape left = context.shape(0).Slice(0, -2), right = rhs.Slice(0, -2);
  const Shape batch =
      broadcasts ? BroadcastShapes(left, right) : MergeShapes(left, right, "the batch shapes");
  context.set_output_shape(0, Concatenate(batch, {unknowns ? *unknowns : rows, rhs.dim(-1)}));
}

void SolveShape(ShapeContext& context) {
  SetSolutionShape(context, SquareShape(context).dim(-1), nullptr, false);
}

void SolveCpu(KernelContext& context) {
  SolveLinearSystems(context.input(0), context.input(1), context.attr("adjoint").as_bool(),
                     context.output());
}

// Solves with the adjoint. `keep` takes what the op reads from the gradient of a whole matrix.
GradFunction SolveGrad(Value (*keep)(GradContext&, const Value&), bool broadcasts) {
  return [keep, broadcasts](GradContext& context) {
    const bool adjoint = context.attr("adjoint").as_bool();
    const Value rhs = Apply(context.op(), {context.input(0), context.grad()},
                            Attrs(context.attrs()).Set("adjoint", !adjoint))[0];
    const auto set = [&](int i, const Value& gradient) {
      const bool is_whole = !broadcasts || AreKnownEqual(context.input_shape(i), gradient.shape());
      context.set(i, is_whole ? gradient : SumToShape(gradient, context.ShapeOfInput(i)));
    };
    if (context.needs(1)) set(1, rhs);
    if (!context.needs(0)) return;
    const Value& x = context.output();
    set(0, keep(context, -(adjoint ? TimesAdjoint(x, rhs) : TimesAdjoint(rhs, x))));
  };
}

Value KeepAll(GradContext&, const Value& whole) { return whole; }

Value KeepTriangle(GradContext& context, const Value& whole) {
  return context.attr("lower").as_bool() ? BandPart(whole, -1, 0) : BandPart(whole, 0, -1);
}

Value KeepBands(GradContext& context, const Value& whole) {
  const Value &bands = context.input(0), extra = SizeOf(bands, -2) - 1;
  const bool lower = context.attr("lower").as_bool();
  const Value range = Call("Pack", {lower ? -extra : Int(0), lower ? Int(0) : extra});
  const Value part =
      Call("MatrixDiagPartV3", {whole, range, Scalar(whole.dtype(), 0)}, {{"align", "LEFT_RIGHT"}});
  // A single band comes without its axis.
  return Reshape(part, ShapeOf(Span(whole, -2, {}, extra + 1)));
}

void TriangularShape(ShapeContext& context) {
  SetSolutionShape(context, SquareShape(context).dim(-1), nullptr, true);
}

void BandedShape(ShapeContext& context) {
  const Shape& bands = context.shape(0);
  RequireMinRank(bands, 2, "the bands");
  RF_REQUIRE(bands.dim(-2) != 0, "there must be a band, but the bands have shape ", bands);
  SetSolutionShape(context, bands.dim(-1), nullptr, true);
}

void BatchBroadcastSolve(BatchContext& context) {
  const int rank = std::max(context.rank(0), context.rank(1));
  context.Reapply({context.Aligned(0, rank), context.Aligned(1, rank)});
}

OpDef& TriangularOp(std::string_view name, decltype(SolveTriangularSystems)* solve) {
  const auto kernel = [solve](KernelContext& context) {
    solve(context.input(0), context.input(1), context.attr("lower").as_bool(),
          context.attr("adjoint").as_bool(), context.output());
  };
  return Op(Intern(StrCat(
                name,
                "(matrix: T, rhs: T; lower: bool = true, adjoint: bool = false) -> output: T")))
      .Types("T", kInexact)
      .Cpu(kernel)
      .Batch(BatchBroadcastSolve);
}

void InverseCpu(KernelContext& context) {
  InvertMatrices(context.input(0), context.attr("adjoint").as_bool(), context.output());
}

void InverseGrad(GradContext& context) {
  const Value &y = context.output(), grad = context.grad();
  context.set(0, -(context.attr("adjoint").as_bool() ? Times(y, AdjointTimes(grad, y))
                                                     : AdjointTimes(y, TimesAdjoint(grad, y))));
}

void LeastSquaresShape(ShapeContext& context) {
  const Shape& matrix = context.shape(0);
  RequireMinRank(matrix, 2, "matrix");
  WithRank(context.shape(2), 0, "l2_regularizer");
  const int64_t unknowns = matrix.dim(-1);
  SetSolutionShape(context, matrix.dim(-2), &unknowns, false);
}

// The penalty counts only with `fast`.
void LeastSquaresCpu(KernelContext& context) {
  const double penalty = context.input(2).DoubleAt(0);
  RF_REQUIRE(penalty >= 0, "l2_regularizer must not be negative, but is ", penalty);
  SolveLeastSquares(context.input(0), context.input(1),
                    context.attr("fast").as_bool() ? penalty : 0, context.output());
}

// That of a pseudoinverse of constant rank. A penalty is the same as some more equations.
void LeastSquaresGrad(GradContext& context) {
  const Value &x = context.output(), grad = context.grad(), rows = SizeOf(context.input(0), -2);
  Value a = context.input(0), b = context.input(1);
  if (context.attr("fast").as_bool()) {
    const Value root = Cast(Call("Sqrt", {Call("StopGradient", {context.input(2)})}), a.dtype());
    a = Concat({a, Diagonal(OnesLike(Sum(a, {-2})) * root)}, -2);
    b = Concat({b, ZerosLike(x)}, -2);
  }
  const auto solve = [](const Value& matrix, const Value& rhs) {
    return Call("MatrixSolveLs", {matrix, rhs, Scalar(DType::kFloat64, 0)}, {{"fast", false}});
  };
  const Value adjoint = Adjoint(a), rhs = solve(adjoint, grad);
  if (context.needs(1)) context.set(1, Span(rhs, -2, {}, rows));
  if (!context.needs(0)) return;
  const Value whole = TimesAdjoint(b - Times(a, x), solve(a, rhs)) - TimesAdjoint(rhs, x) +
                      TimesAdjoint(solve(adjoint, x), grad - Times(adjoint, rhs));
  context.set(0, Span(whole, -2, {}, rows));
}

RF_OP_FAMILY(Solve) {
  Op("MatrixSolve(matrix: T, rhs: T; adjoint: bool = false) -> output: T")
      .Types("T", kInexact)
      .Shape(SolveShape)
      .Cpu(SolveCpu)
      .Grad(SolveGrad(KeepAll, false), SaveInput(0) | SaveOutput(0))
      .Batch(BatchLeadingAxes(2));
  TriangularOp("MatrixTriangularSolve", SolveTriangularSystems)
      .Shape(TriangularShape)
      .Grad(SolveGrad(KeepTriangle, true), SaveInput(0) | SaveOutput(0));
  TriangularOp("BandedTriangularSolve", SolveBandedSystems)
      .Shape(BandedShape)
      .Grad(SolveGrad(KeepBands, true), SaveInput(0) | SaveOutput(0));
  Op("MatrixInverse(input: T; adjoint: bool = false) -> output: T")
      .Types("T", kInexact)
      .Shape(SameSquareShape)
      .Cpu(InverseCpu)
      .Grad(InverseGrad, SaveOutput(0))
      .Batch(BatchLeadingAxes());
  Op("MatrixSolveLs(matrix: T, rhs: T, l2_regularizer: float64; fast: bool = true) -> output: T")
      .Types("T", kInexact)
      .Shape(LeastSquaresShape)
      .Cpu(LeastSquaresCpu)
      .Grad(LeastSquaresGrad, kSaveInputs | SaveOutput(0))
      .Batch(BatchLeadingAxes(2));
}

}  // namespace
}  // namespace rillflow::matrices
