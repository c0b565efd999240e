// The inner loops of a strided copy. Each moves a two-dimensional piece of it.
#pragma once

#include <cstdint>

namespace rillflow {

// The distances between neighbouring rows and columns are in bytes.
struct Plane {
  const char* from;
  char* to;
  int64_t element_bytes;
  int64_t rows, from_row, to_row;
  int64_t columns, from_column, to_column;
};

using PlaneCopy = void (*)(const Plane&);

// Plain elements of any size, at any distances.
void CopyPlainPlane(const Plane& plane);
void CopyStringPlane(const Plane& plane);
void CopyObjectPlane(const Plane& plane);

// Elements of 1, 2, 4 or 8 bytes that are adjacent down a column of the source and along a row of
// the destination.
void CopyTransposedPlane(const Plane& plane);

}  // namespace rillflow
