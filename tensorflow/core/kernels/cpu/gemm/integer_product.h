// Matrix products of uint32_t and uint64_t, which wrap around as those of signed integers do.
#pragma once

#include <cstdint>

namespace rillflow::gemm {

template <typename T>
struct StridedMatrix {
  const T* data;
  int64_t row_stride;
  int64_t column_stride;

  T at(int64_t row, int64_t column) const {
    return data[row * row_stride + column * column_stride];
  }
};

// Writes a dense product, on the calling thread.
template <typename T>
void MultiplyIntegers(StridedMatrix<T> a, StridedMatrix<T> b, int64_t rows, int64_t depth,
                      int64_t columns, T* product);

}  // namespace rillflow::gemm
