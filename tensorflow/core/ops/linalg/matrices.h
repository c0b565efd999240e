// What the shape functions and gradients of ops on batches of matrices share.
#pragma once

#include "tensorflow/core/runtime/gradients.h"

namespace rillflow::matrices {

// Input i's shape, which must be that of square matrices.
Shape SquareShape(const ShapeContext& context, int i = 0);
inline void SameSquareShape(ShapeContext& context) {
  context.set_output_shape(0, SquareShape(context));
}

// a b, a^H b and a b^H.
Value Times(const Value& a, const Value& b);
Value AdjointTimes(const Value& a, const Value& b);
Value TimesAdjoint(const Value& a, const Value& b);
Value Adjoint(const Value& a);

Value BandPart(const Value& a, int below, int above);
Value DiagonalOf(const Value& a);
Value WithDiagonal(const Value& a, const Value& diagonal);
Value Diagonal(const Value& diagonal);
// Keeps the dtype.
Value RealPart(const Value& x);

// A vector as a matrix of one row, which scales columns, or of one column.
Value AsRow(const Value& vector);
Value AsColumn(const Value& vector);

// The int32 scalars `begin` and `end` bound the axis, which is -1 or -2. Either may be absent.
Value Span(const Value& a, int axis, const Value& begin, const Value& end);

// The lower triangle of a Hermitian matrix, mirrored, with a real diagonal.
Value MirrorLower(const Value& a);

Value SolveTriangular(const Value& a, const Value& b, bool lower, bool adjoint);

}  // namespace rillflow::matrices
