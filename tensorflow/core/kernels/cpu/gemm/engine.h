// The one engine behind matrix products and convolutions, for float and double. The order of every
// sum follows from the sizes and strides alone, so results do not depend on the thread count.
#pragma once

#include <cstdint>

#include "tensorflow/core/kernels/cpu/gemm/epilogue.h"
#include "tensorflow/core/kernels/cpu/gemm/nest.h"
#include "tensorflow/core/platform/allocator.h"
#include "tensorflow/core/platform/function_ref.h"

namespace rillflow::gemm {

template <typename T>
struct SimdKernels;

// A, with element (i, k) at the sum of the two nests' offsets. It is read in place.
template <typename T>
struct LeftMatrix {
  const T* data;
  Nest rows;
  Nest depth;
};

// B, with element (k, j) at depth's offset plus j * column_stride.
template <typename T>
struct RightMatrix {
  const T* data;
  Nest depth;
  int64_t columns;
  int64_t column_stride;
};

// C, whose rows are contiguous.
template <typename T>
struct OutputMatrix {
  T* data;
  Nest rows;
};

// A copy of B in the layout that the engine reads fastest, for weights that are used many times.
template <typename T>
class PackedMatrix {
 public:
  explicit PackedMatrix(const RightMatrix<T>& matrix);

  const SimdKernels<T>& kernels() const { return kernels_; }
  const T* panels() const { return panels_.data(); }

 private:
  const SimdKernels<T>& kernels_;
  Scratch<T> panels_;
};

// c = epilogue(a b). `c` overlaps neither operand.
template <typename T>
struct Product {
  LeftMatrix<T> a;
  RightMatrix<T> b;
  OutputMatrix<T> c;
  Epilogue<T> epilogue = {};
  // If set, it was made from `b`, whose data is then not read.
  const PackedMatrix<T>* packed_b = nullptr;
};

// Uses the thread pool only if the product is large enough to gain from it.
template <typename T>
void Multiply(const Product<T>& product);

// Computes `count` independent products of one size. `describe` may be called on any thread.
template <typename T>
void MultiplyEach(int64_t count, FunctionRef<Product<T>(int64_t)> describe);

}  // namespace rillflow::gemm
