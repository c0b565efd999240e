#include "tensorflow/core/kernels/cpu/gemm/integer_product.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensorflow/core/kernels/cpu/gemm/integer_product.cc"
#include "hwy/foreach_target.h"
// After foreach_target.h, so that each target gets its own copy.
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace rillflow::gemm::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Adds the product of kRows rows with a panel, which is one vector wide, to `width` columns.
template <int kRows, typename T>
HWY_INLINE void AddPanelProduct(StridedMatrix<T> a, const T* panel, int64_t depth, int64_t width,
                                T* product, int64_t stride) {
  const hn::ScalableTag<T> d;
  hn::Vec<decltype(d)> sums[kRows];
#pragma GCC unroll 4
  for (auto& sum : sums) sum = hn::Zero(d);
  for (int64_t k = 0; k < depth; ++k) {
    const auto row = hn::Load(d, panel + k * hn::Lanes(d));
#pragma GCC unroll 4
    for (int i = 0; i < kRows; ++i)
      sums[i] = hn::Add(sums[i], hn::Mul(hn::Set(d, a.at(i, k)), row));
  }
#pragma GCC unroll 4
  for (int i = 0; i < kRows; ++i) {
    HWY_ALIGN T lanes[hn::MaxLanes(d)];
    hn::Store(sums[i], d, lanes);
    for (int64_t j = 0; j < width; ++j) product[i * stride + j] += lanes[j];
  }
}

template <typename T>
void MultiplyByPanels(StridedMatrix<T> a, StridedMatrix<T> b, int64_t rows, int64_t depth,
                      int64_t columns, T* product) {
  constexpr int64_t kLanes = HWY_MAX_LANES_D(hn::ScalableTag<T>), kDepth = 256, kRows = 4;
  HWY_ALIGN T panel[kDepth * kLanes];
  std::fill_n(panel, std::min(kDepth, depth) * kLanes, 0);
  std::fill_n(product, rows * columns, 0);
  for (int64_t first = 0; first < depth; first += kDepth) {
    const int64_t length = std::min(kDepth, depth - first);
    for (int64_t column = 0; column < columns; column += kLanes) {
      const int64_t width = std::min(kLanes, columns - column);
      for (int64_t k = 0; k < length; ++k) {
        for (int64_t j = 0; j < width; ++j) panel[k * kLanes + j] = b.at(first + k, column + j);
      }
      for (int64_t i = 0; i < rows;) {
        StridedMatrix<T> part = a;
        part.data += i * a.row_stride + first * a.column_stride;
        T* const corner = product + i * columns + column;
        if (i + kRows <= rows) {
          AddPanelProduct<kRows>(part, panel, length, width, corner, columns);
          i += kRows;
        } else {
          AddPanelProduct<1>(part, panel, length, width, corner, columns);
          ++i;
        }
      }
    }
  }
}

}  // namespace
}  // namespace rillflow::gemm::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rillflow::gemm {

template <typename T>
void MultiplyIntegers(StridedMatrix<T> a, StridedMatrix<T> b, int64_t rows, int64_t depth,
                      int64_t columns, T* product) {
  HWY_EXPORT_T(Table, MultiplyByPanels<T>);
  HWY_DYNAMIC_DISPATCH_T(Table)(a, b, rows, depth, columns, product);
}

#define RF_INSTANTIATE(T) \
  template void MultiplyIntegers(StridedMatrix<T>, StridedMatrix<T>, int64_t, int64_t, int64_t, T*);
RF_INSTANTIATE(uint32_t)
RF_INSTANTIATE(uint64_t)
#undef RF_INSTANTIATE

}  // namespace rillflow::gemm
#endif
