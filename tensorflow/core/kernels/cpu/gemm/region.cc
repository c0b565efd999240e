#include "tensorflow/core/kernels/cpu/gemm/region.h"

#include <algorithm>

namespace rillflow::gemm {

Range Part(int64_t size, int64_t unit, int64_t parts, int64_t index) {
  if (parts == 1) return {0, size};
  const int64_t units = DivideUp(size, unit);
  auto start = [&](int64_t i) { return (units / parts * i + std::min(i, units % parts)) * unit; };
  return {start(index), std::min(start(index + 1), size)};
}

void ListOffsets(const Nest& nest, Range indices, int64_t* offsets) {
  Run runs[kBandRows];
  const int64_t count = nest.ListRuns(indices.begin, indices.size(), runs), step = nest.step();
  for (int64_t i = 0; i < count; ++i) {
    int64_t offset = runs[i].offset;
    for (int64_t* end = offsets + runs[i].length; offsets != end; offset += step)
      *offsets++ = offset;
  }
}

template <typename T>
void StoreOutput(const SimdKernels<T>& kernels, const Product<T>& product, Range rows,
                 Range columns, const T* sums, int64_t sums_stride) {
  int64_t offsets[kBandRows];
  for (int64_t row = rows.begin; row < rows.end; row += kBandRows) {
    const Range band = {row, std::min(row + kBandRows, rows.end)};
    ListOffsets(product.c.rows, band, offsets);
    const OutputBlock<T> block = {product.c.data + columns.begin, offsets, band.size(),
                                  columns.size(),
                                  product.epilogue.At(columns.begin, columns.begin)};
    kernels.store(sums + (row - rows.begin) * sums_stride, sums_stride, block);
    Activate(block);
  }
}

template <typename T>
void PackPanels(const SimdKernels<T>& kernels, const RightMatrix<T>& b, Range depth, Range columns,
                T* panels) {
  constexpr int64_t kMostRuns = 256;
  Run runs[kMostRuns];
  const T* from = b.data + columns.begin * b.column_stride;
  const int64_t panel_stride = depth.size() * kernels.panel_width;
  for (int64_t k = depth.begin; k < depth.end; k += kMostRuns) {
    const int64_t count = b.depth.ListRuns(k, std::min(kMostRuns, depth.end - k), runs);
    for (int64_t i = 0; i < count; ++i) {
      kernels.pack(from + runs[i].offset, b.depth.step(), b.column_stride, runs[i].length,
                   columns.size(), panels, panel_stride);
      panels += runs[i].length * kernels.panel_width;
    }
  }
}

template void StoreOutput(const SimdKernels<float>&, const Product<float>&, Range, Range,
                          const float*, int64_t);
template void StoreOutput(const SimdKernels<double>&, const Product<double>&, Range, Range,
                          const double*, int64_t);
template void PackPanels(const SimdKernels<float>&, const RightMatrix<float>&, Range, Range,
                         float*);
template void PackPanels(const SimdKernels<double>&, const RightMatrix<double>&, Range, Range,
                         double*);

}  // namespace rillflow::gemm
