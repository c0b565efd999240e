// The product of a sparse matrix and a dense one.
#include "tensorflow/core/kernels/cpu/sparse/row_sums.h"
#include "tensorflow/core/ops/sparse/family.h"

namespace rillflow::sparse {
namespace {

struct Adjoints {
  explicit Adjoints(const OpContext& context)
      : a(context.attr("adjoint_a").as_bool()), b(context.attr("adjoint_b").as_bool()) {}
  const bool a, b;
};

void ProductShape(ShapeContext& context) {
  CheckParts(context);
  const Adjoints adjoint(context);
  const Shape a = WithRank(context.ShapeInput(2, "a_shape"), 2, "the sparse matrix");
  const Shape b = WithRank(context.shape(3), 2, "the dense matrix");
  RF_REQUIRE(Compatible(a[!adjoint.a], b[adjoint.b]), "the inner sizes must be equal, but are ",
             a[!adjoint.a], " and ", b[adjoint.b], " (a ", a, ", b ", b, ")");
  context.set_output_shape(0, {a[adjoint.a], b[!adjoint.b]});
}

void ProductCpu(KernelContext& context) {
  const Adjoints adjoint(context);
  const Entries a = ReadEntries(context).RequireInBounds();
  const DType dtype = a.values.dtype();
  const Tensor columns = Compute("Transpose", {a.indices, Tensor::Ints(Dims{1, 0})});
  const IntSpan targets = AsSpan(columns).subspan(adjoint.a * a.size(), a.size());
  const IntSpan picks = AsSpan(columns).subspan(!adjoint.a * a.size(), a.size());
  Tensor weights = Converted(a.values, kHalves.contains(dtype) ? DType::kFloat32 : dtype);
  if (adjoint.a && kComplex.contains(dtype)) weights = Compute("Conj", {weights});
  Tensor b = context.input(3);
  if (adjoint.b) b = Compute("Transpose", {b, Tensor::Ints(Dims{1, 0})});
  if (adjoint.b && kComplex.contains(dtype)) b = Compute("Conj", {b});
  SumRows(b, {picks, targets, weights}, context.output());
}

Value Adjoint(const Value& matrix) { return Conj(Call("Transpose", {matrix, Ints({1, 0})})); }

void ProductGrad(GradContext& context) {
  const Adjoints adjoint(context);
  const Value& indices = context.input(0);
  if (context.needs(1)) {
    const auto rows_at = [&](const Value& matrix, int column) {
      return Call("GatherV2", {matrix, Call("GatherV2", {indices, Int(column), Int(1)}), Int(0)});
    };
    const Value b = adjoint.b ? Adjoint(context.input(3)) : context.input(3);
    const Value dots = Sum(rows_at(context.grad(), adjoint.a) * Conj(rows_at(b, !adjoint.a)), {1});
    context.set(1, adjoint.a ? Conj(dots) : dots);
  }
  if (context.needs(3)) {
    const Value gradient = Call("SparseTensorDenseMatMul",
                                {indices, context.input(1), context.input(2), context.grad()},
                                {{"adjoint_a", !adjoint.a}});
    context.set(3, adjoint.b ? Adjoint(gradient) : gradient);
  }
}

// Both operands are dense, and the attributes that call them sparse are hints about speed.
void ExpandHintedProduct(ExpandContext& context) {
  context.set_output(
      0, Call("MatMul",
              {Cast(context.input(0), DType::kFloat32), Cast(context.input(1), DType::kFloat32)},
              {{"transpose_a", context.attr("transpose_a")},
               {"transpose_b", context.attr("transpose_b")}}));
}

RF_OP_FAMILY(SparseProducts) {
  Op("SparseTensorDenseMatMul(a_indices: Tindices, a_values: T, a_shape: int64, b: T;"
     " adjoint_a: bool = false, adjoint_b: bool = false) -> product: T")
      .Types("Tindices", kIndices)
      .Types("T", kNumeric)
      .Shape(ProductShape)
      .Cpu(ProductCpu)
      .Grad(ProductGrad, kSaveInputs);
  Op("SparseMatMul(a: Ta, b: Tb; transpose_a: bool = false, transpose_b: bool = false,"
     " a_is_sparse: bool = false, b_is_sparse: bool = false) -> product: float32")
      .Types("Ta", DType::kFloat32 | DType::kBFloat16)
      .Types("Tb", DType::kFloat32 | DType::kBFloat16)
      .Expand(ExpandHintedProduct);
}

}  // namespace
}  // namespace rillflow::sparse
