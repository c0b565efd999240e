#include "tensorflow/core/kernels/cpu/linalg/spectra.h"

#include <algorithm>

#include "tensorflow/core/batching/rules.h"
#include "tensorflow/core/ops/linalg/matrices.h"

namespace rillflow::matrices {
namespace {

// The attribute that says whether the outputs after the first are computed.
const char* VectorsFlag(const OpContext& context) {
  return context.op().name == "Svd" ? "compute_uv" : "compute_v";
}

bool HasVectors(const OpContext& context) { return context.attr(VectorsFlag(context)).as_bool(); }

// Vectors that are not wanted are an empty output, and absent to the kernel.
Tensor VectorsOutput(KernelContext& context, int i) {
  const Tensor& output = context.output(i);
  return HasVectors(context) ? output : Tensor();
}

void BatchDecomposition(BatchContext& context) {
  if (context.rank(0) < 2) context.Decline();
  const Values results = Apply(context.op(), context.inputs(), context.attrs());
  for (size_t i = 0; i < results.size(); ++i) {
    context.AddOutput(results[i], i == 0 || HasVectors(context));
  }
}

// The outputs with their vectors, which are computed now if they were not before.
Values WithVectors(const GradContext& context) {
  if (!HasVectors(context)) {
    Attrs attrs = context.attrs();
    attrs.Set(VectorsFlag(context), true).Remove("full_matrices");
    return Apply(context.op(), {context.input(0)}, attrs);
  }
  Values outputs;
  for (int i = 0; i < context.num_outputs(); ++i) outputs.push_back(context.output(i));
  return outputs;
}

bool HasVectorsGrad(const GradContext& context, int i) {
  return HasVectors(context) && context.raw_grad(i);
}

// Zero where the divisor is, as on the diagonal or between equal values.
Value DivideOrZero(const Value& x, const Value& y) { return Call("DivNoNan", {x, y}); }
Value Gaps(const Value& values) { return AsRow(values) - AsColumn(values); }

void EigensystemShape(ShapeContext& context) {
  const Shape square = SquareShape(context);
  context.set_output_shape(0, square.Slice(0, -1));
  context.set_output_shape(1, HasVectors(context) ? square : Shape{0});
}

Kernel EigensystemKernel(decltype(GeneralEigensystems)* decompose) {
  return [decompose](KernelContext& context) {
    decompose(context.input(0), context.output(0), VectorsOutput(context, 1));
  };
}

void HermitianGrad(GradContext& context) {
  const Values outputs = WithVectors(context);
  const Value& v = outputs[1];
  Value left = v * AsRow(RealPart(context.grad(0)));
  if (HasVectorsGrad(context, 1)) {
    left = left + Times(v, DivideOrZero(AdjointTimes(v, context.grad(1)), Gaps(outputs[0])));
  }
  // Only the lower triangle is read.
  const Value whole = TimesAdjoint(left, v), lower = BandPart(whole + Adjoint(whole), -1, 0);
  context.set(0, WithDiagonal(lower, DiagonalOf(lower) * 0.5));
}

void GeneralGrad(GradContext& context) {
  const Values outputs = WithVectors(context);
  const Value& v = outputs[1];
  Value middle = Diagonal(context.grad(0));
  if (HasVectorsGrad(context, 1)) {
    // The vectors keep a length of one.
    const Value along = AdjointTimes(v, context.grad(1));
    const Value across = along - AdjointTimes(v, v) * AsRow(RealPart(DiagonalOf(along)));
    middle = middle + DivideOrZero(across, Conj(Gaps(outputs[0])));
  }
  const Value whole = Call("MatrixSolve", {v, TimesAdjoint(middle, v)}, {{"adjoint", true}});
  context.set(0, Cast(whole, context.input_dtype(0)));
}

void SvdShape(ShapeContext& context) {
  const Shape &input = context.shape(0), batch = input.Slice(0, -2);
  RequireMinRank(input, 2, "the matrix");
  const int64_t count = std::min(input.dim(-2), input.dim(-1));
  context.set_output_shape(0, Concatenate(batch, {count}));
  for (int i : {1, 2}) {
    const int64_t size = input.dim(i - 3);
    const Shape vectors = {size, context.attr("full_matrices").as_bool() ? size : count};
    context.set_output_shape(i, HasVectors(context) ? Concatenate(batch, vectors) : Shape{0});
  }
}

void SvdCpu(KernelContext& context) {
  SingularSystems(context.input(0), context.output(0), VectorsOutput(context, 1),
                  VectorsOutput(context, 2));
}

// One side of a singular value decomposition, cut to as many vectors as there are values.
struct Side {
  Side(const GradContext& context, int i, const Value& all, const Value& count) : vectors(all) {
    const bool is_full = HasVectors(context) && context.attr("full_matrices").as_bool();
    if (is_full) vectors = Span(all, -1, {}, count);
    if (!HasVectorsGrad(context, i)) return;
    const Value grad = is_full ? Span(context.grad(i), -1, {}, count) : context.grad(i);
    within = AdjointTimes(vectors, grad);
    const int64_t size = context.input_shape(0).dim(i - 3);
    if (size >= 0 && size <= context.input_shape(0).dim(-i)) return;
    beyond = grad - Times(vectors, within);
    if (!is_full) return;
    beyond = beyond - Times(Span(all, -1, count, {}),
                            AdjointTimes(Span(context.grad(i), -1, count, {}), vectors));
  }

  Value vectors;
  // The gradient in the vectors' own basis, and its part outside their span. Either may be absent.
  Value within;
  Value beyond;
};

void SvdGrad(GradContext& context) {
  const Values outputs = WithVectors(context);
  const Value &s = outputs[0], count = SizeOf(s, -1);
  const Side u(context, 1, outputs[1], count), v(context, 2, outputs[2], count);
  Value middle = Diagonal(RealPart(context.grad(0)));
  for (const Side* side : {&u, &v}) {
    if (!side->within) continue;
    const Value skew = side->within - Adjoint(side->within);
    const Value turn = DivideOrZero(DivideOrZero(skew, Gaps(s)), AsRow(s) + AsColumn(s));
    middle = middle + turn * (side == &u ? AsRow(s) : AsColumn(s));
    if (side == &u && kComplex.contains(s.dtype())) {
      middle = middle + Diagonal(DivideOrZero(DiagonalOf(skew), 2 * s));
    }
  }
  Value left = Times(u.vectors, middle);
  if (u.beyond) left = left + DivideOrZero(u.beyond, AsRow(s));
  const Value whole = TimesAdjoint(left, v.vectors);
  context.set(0,
              v.beyond ? whole + TimesAdjoint(u.vectors, DivideOrZero(v.beyond, AsRow(s))) : whole);
}

// f([[A, E], [0, A]]) has the derivative of f at A along E in its corner.
void FunctionGrad(GradContext& context) {
  const Value a = Adjoint(context.input(0)), size = SizeOf(a, -1);
  const Value blocks = Concat({Concat({a, context.grad()}, -1), Concat({ZerosLike(a), a}, -1)}, -2);
  context.set(0, Span(Span(Apply(context.op(), {blocks})[0], -2, {}, size), -1, size, {}));
}

void FunctionOp(std::string_view signature, DTypeSet types, decltype(MatrixLogarithms)* compute) {
  Op(signature)
      .Types("T", types)
      .Shape(SameSquareShape)
      .Cpu([compute](KernelContext& context) { compute(context.input(0), context.output()); })
      .Grad(FunctionGrad, SaveInput(0))
      .Batch(BatchLeadingAxes());
}

RF_OP_FAMILY(Spectra) {
  Op("SelfAdjointEigV2(input: T; compute_v: bool = true) -> e: T, v: T")
      .Types("T", kInexact)
      .Shape(EigensystemShape)
      .Cpu(EigensystemKernel(HermitianEigensystems))
      .Grad(HermitianGrad, kSaveInputs | kSaveOutputs)
      .Batch(BatchDecomposition);
  Op("Eig(input: T; Tout: type, compute_v: bool = true) -> e: Tout, v: Tout")
      .Types("T", kFullFloats | kComplex)
      .Types("Tout", kComplex)
      .Shape(EigensystemShape)
      .Cpu(EigensystemKernel(GeneralEigensystems))
      .Grad(GeneralGrad, kSaveInputs | kSaveOutputs)
      .Batch(BatchDecomposition);
  Op("Svd(input: T; compute_uv: bool = true, full_matrices: bool = false) -> s: T, u: T, v: T")
      .Types("T", kInexact)
      .Shape(SvdShape)
      .Cpu(SvdCpu)
      .Grad(SvdGrad, kSaveInputs | kSaveOutputs)
      .Batch(BatchDecomposition);
  FunctionOp("MatrixSquareRoot(input: T) -> output: T", kInexact, MatrixSquareRoots);
  FunctionOp("MatrixLogarithm(input: T) -> output: T", kComplex, MatrixLogarithms);
}

}  // namespace
}  // namespace rillflow::matrices
