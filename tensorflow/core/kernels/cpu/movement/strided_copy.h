// The one driver behind transposing, slicing, joining, padding, tiling and broadcasting.
#pragma once

#include <cstdint>

#include "tensorflow/core/framework/tensor.h"

namespace rillflow {

// Where the elements of a box lie in a tensor's memory, counted in elements.
struct Layout {
  int64_t offset = 0;
  // One for each axis of the box. They may be negative, and a source's may be zero.
  Dims strides;
};

// The layout of a whole row-major tensor.
inline Layout Dense(IntSpan dims) { return {0, Strides(dims)}; }

// The layout of a box that starts at `corner` in a row-major tensor.
Layout BoxAt(IntSpan dims, IntSpan corner);

// The layout that stretches a row-major tensor over a box of `rank` axes, by NumPy's rule.
Layout Stretched(IntSpan dims, int rank);

// Copies a box of any rank and dtype, on several threads if it is large. The caller sees to it
// that both layouts stay in bounds, and that no element is both read and written.
void StridedCopy(IntSpan box, const Tensor& from, const Layout& from_layout, const Tensor& to,
                 const Layout& to_layout);

}  // namespace rillflow
