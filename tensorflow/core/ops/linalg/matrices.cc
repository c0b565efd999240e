#include "tensorflow/core/ops/linalg/matrices.h"

#include <numeric>

namespace rillflow::matrices {

Shape SquareShape(const ShapeContext& context, int i) {
  const Shape& shape = context.shape(i);
  RequireMinRank(shape, 2, "the matrix");
  const int64_t size = MergeDims(shape.dim(-2), shape.dim(-1), "the matrix's rows and columns");
  return Concatenate(shape.Slice(0, -2), {size, size});
}

Value Times(const Value& a, const Value& b) { return Call("BatchMatMulV2", {a, b}); }

Value AdjointTimes(const Value& a, const Value& b) {
  return Call("BatchMatMulV2", {a, b}, {{"adj_x", true}});
}

Value TimesAdjoint(const Value& a, const Value& b) {
  return Call("BatchMatMulV2", {a, b}, {{"adj_y", true}});
}

Value Adjoint(const Value& a) {
  if (!a.shape().has_rank()) {
    const Value rank = RankOf(a);
    const Value leading = Call("Range", {Int(0), rank - 2, Int(1)});
    return Conj(Call("Transpose", {a, Concat({leading, rank + Ints({-1, -2})})}));
  }
  Dims order(a.shape().rank(), 0);
  std::iota(order.begin(), order.end(), 0);
  std::swap(order[order.size() - 1], order[order.size() - 2]);
  return Conj(Call("Transpose", {a, Ints(order)}));
}

Value BandPart(const Value& a, int below, int above) {
  return Call("MatrixBandPart", {a, Int(below), Int(above)});
}

Value DiagonalOf(const Value& a) {
  return Call("MatrixDiagPartV3", {a, Int(0), Scalar(a.dtype(), 0)});
}

Value WithDiagonal(const Value& a, const Value& diagonal) {
  return Call("MatrixSetDiagV3", {a, diagonal, Int(0)});
}

Value Diagonal(const Value& diagonal) {
  return Call("MatrixDiagV3", {diagonal, Int(0), Int(-1), Int(-1), Scalar(diagonal.dtype(), 0)});
}

Value RealPart(const Value& x) { return kComplex.contains(x.dtype()) ? (x + Conj(x)) * 0.5 : x; }

Value AsRow(const Value& vector) { return Call("ExpandDims", {vector, Int(-2)}); }
Value AsColumn(const Value& vector) { return Call("ExpandDims", {vector, Int(-1)}); }

Value Span(const Value& a, int axis, const Value& begin, const Value& end) {
  const auto bound = [&](const Value& given) {
    const Value zero = Int(0), at = given ? given : zero;
    return Call("Pack", {zero, axis == -2 ? at : zero, axis == -1 ? at : zero});
  };
  const int whole = axis == -1 ? 2 : 4;
  return Call(
      "StridedSlice", {a, bound(begin), bound(end), Ints({1, 1, 1})},
      {{"ellipsis_mask", 1}, {"begin_mask", begin ? whole : 6}, {"end_mask", end ? whole : 6}});
}

Value MirrorLower(const Value& a) {
  const Value lower = BandPart(a, -1, 0);
  return WithDiagonal(lower + Adjoint(lower), RealPart(DiagonalOf(a)));
}

Value SolveTriangular(const Value& a, const Value& b, bool lower, bool adjoint) {
  return Call("MatrixTriangularSolve", {a, b}, {{"lower", lower}, {"adjoint", adjoint}});
}

}  // namespace rillflow::matrices
