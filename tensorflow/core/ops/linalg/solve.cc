#include "tensorflow/core/kernels/cpu/linalg/solve.h"

#include "tensorflow/core/batching/rules.h"
#include "tensorflow/core/ops/window/staging.h"
#include "tensorflow/core/runtime/gradients.h"

namespace rillflow {
namespace {

void SolveShape(ShapeContext& context) {
  const Shape &matrix = context.shape(0), &rhs = context.shape(1);
  RequireMinRank(matrix, 2, "matrix");
  RequireMinRank(rhs, 2, "rhs");
  const int64_t size = MergeDims(matrix.dim(-2), matrix.dim(-1), "the matrix's rows and columns");
  const int64_t rows = MergeDims(size, rhs.dim(-2), "the rows of matrix and rhs");
  const Shape batch = MergeShapes(matrix.Slice(0, -2), rhs.Slice(0, -2), "the batch shapes");
  context.set_output_shape(0, Concatenate(batch, {rows, rhs.dim(-1)}));
}

void SolveCpu(KernelContext& context) {
  const StagedOutput output(context, 0);
  SolveLinearSystems(StageInput(context.input(0)), StageInput(context.input(1)),
                     context.attr("adjoint").as_bool(), output.tensor());
  output.Finish();
}

void SolveGrad(GradContext& context) {
  const bool adjoint = context.attr("adjoint").as_bool();
  const Value rhs =
      Call("MatrixSolve", {context.input(0), context.grad()}, {{"adjoint", !adjoint}});
  if (context.needs(1)) context.set(1, rhs);
  if (!context.needs(0)) return;
  const Value& x = context.output();
  context.set(0, -Call("BatchMatMulV2", {adjoint ? x : rhs, adjoint ? rhs : x}, {{"adj_y", true}}));
}

RF_OP_FAMILY(Solve) {
  Op("MatrixSolve(matrix: T, rhs: T; adjoint: bool = false) -> output: T")
      .Types("T", kInexact)
      .Shape(SolveShape)
      .Cpu(SolveCpu)
      .Grad(SolveGrad, SaveInput(0) | SaveOutput(0))
      .Batch(BatchLeadingAxes(2));
}

}  // namespace
}  // namespace rillflow
