#include "tensorflow/core/kernels/cpu/gemm/tiny_products.h"

#include "tensorflow/core/platform/thread_pool.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensorflow/core/kernels/cpu/gemm/tiny_products.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace rillflow::gemm::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <typename T, int kColumns>
void MultiplyColumns(const TinyProducts<T> batch, int64_t begin, int64_t end) {
  // One lane, for the target's own multiply-add.
  const hn::CappedTag<T, 1> one;
  T* product = batch.products + begin * batch.rows * kColumns;
  for (int64_t i = begin; i < end; ++i) {
    for (int64_t row = 0; row < batch.rows; ++row, product += kColumns) {
      const T* a = batch.a.data + i * batch.a_step + row * batch.a.row_stride;
      const T* b = batch.b.data + i * batch.b_step;
      hn::Vec<decltype(one)> sums[kColumns];
#pragma GCC unroll 4
      for (int j = 0; j < kColumns; ++j) sums[j] = hn::Zero(one);
      for (int64_t k = 0; k < batch.depth; ++k) {
        const auto left = hn::LoadU(one, a + k * batch.a.column_stride);
#pragma GCC unroll 4
        for (int j = 0; j < kColumns; ++j) {
          const T* right = b + k * batch.b.row_stride + j * batch.b.column_stride;
          sums[j] = hn::MulAdd(left, hn::LoadU(one, right), sums[j]);
        }
      }
#pragma GCC unroll 4
      for (int j = 0; j < kColumns; ++j) hn::StoreU(sums[j], one, product + j);
    }
  }
}

template <typename T>
void MultiplyRange(const TinyProducts<T>& batch, int64_t begin, int64_t end) {
  constexpr decltype(&MultiplyColumns<T, 1>) kByColumns[] = {
      MultiplyColumns<T, 1>, MultiplyColumns<T, 2>, MultiplyColumns<T, 3>, MultiplyColumns<T, 4>};
  kByColumns[batch.columns - 1](batch, begin, end);
}

}  // namespace
}  // namespace rillflow::gemm::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rillflow::gemm {

template <typename T>
void MultiplyTiny(const TinyProducts<T>& batch, int64_t count) {
  HWY_EXPORT_T(Table, MultiplyRange<T>);
  const int64_t grain = GrainForCost(2 * batch.rows * (batch.depth + 1) * batch.columns);
  ParallelFor(count, grain, [&](int64_t begin, int64_t end) {
    HWY_DYNAMIC_DISPATCH_T(Table)(batch, begin, end);
  });
}

template void MultiplyTiny(const TinyProducts<float>&, int64_t);
template void MultiplyTiny(const TinyProducts<double>&, int64_t);

}  // namespace rillflow::gemm
#endif
