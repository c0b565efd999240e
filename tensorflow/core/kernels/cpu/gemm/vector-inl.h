// A matrix times a vector, reading the matrix once and in the order in which it is stored.
#if defined(RILLFLOW_GEMM_VECTOR_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef RILLFLOW_GEMM_VECTOR_INL_H_
#undef RILLFLOW_GEMM_VECTOR_INL_H_
#else
#define RILLFLOW_GEMM_VECTOR_INL_H_
#endif

#include "hwy/highway.h"
#include "tensorflow/core/kernels/cpu/gemm/tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rillflow::gemm::HWY_NAMESPACE {

template <typename T, int kRows>
HWY_INLINE void AddSomeDots(const T* matrix, int64_t stride, int64_t depth, const T* x, T* y) {
  const hn::ScalableTag<T> d;
  hn::Vec<decltype(d)> even[kRows], odd[kRows];
#pragma GCC unroll 4
  for (int i = 0; i < kRows; ++i) even[i] = odd[i] = hn::Zero(d);
  int64_t k = 0;
  for (; k + 2 * kLanes<T> <= depth; k += 2 * kLanes<T>) {
    const auto first = hn::LoadU(d, x + k), second = hn::LoadU(d, x + k + kLanes<T>);
#pragma GCC unroll 4
    for (int i = 0; i < kRows; ++i) {
      even[i] = hn::MulAdd(hn::LoadU(d, matrix + i * stride + k), first, even[i]);
      odd[i] = hn::MulAdd(hn::LoadU(d, matrix + i * stride + k + kLanes<T>), second, odd[i]);
    }
  }
  for (; k < depth; k += kLanes<T>) {
    const auto rest = hn::LoadN(d, x + k, depth - k);
#pragma GCC unroll 4
    for (int i = 0; i < kRows; ++i) {
      even[i] = hn::MulAdd(hn::LoadN(d, matrix + i * stride + k, depth - k), rest, even[i]);
    }
  }
#pragma GCC unroll 4
  for (int i = 0; i < kRows; ++i) y[i] += hn::ReduceSum(d, hn::Add(even[i], odd[i]));
}

template <typename T>
void AddDots(const T* matrix, int64_t stride, int64_t count, int64_t depth, const T* x, T* y) {
  int64_t i = 0;
  for (; i + 4 <= count; i += 4) AddSomeDots<T, 4>(matrix + i * stride, stride, depth, x, y + i);
  for (; i < count; ++i) AddSomeDots<T, 1>(matrix + i * stride, stride, depth, x, y + i);
}

template <typename T, int kRows>
HWY_INLINE void AddSomeRows(const T* matrix, int64_t stride, int64_t count, const T* x, T* y) {
  const hn::ScalableTag<T> d;
  hn::Vec<decltype(d)> factors[kRows];
#pragma GCC unroll 8
  for (int k = 0; k < kRows; ++k) factors[k] = hn::Set(d, x[k]);
  int64_t i = 0;
  for (; i + kLanes<T> <= count; i += kLanes<T>) {
    auto sum = hn::Zero(d);
#pragma GCC unroll 8
    for (int k = 0; k < kRows; ++k) {
      sum = hn::MulAdd(hn::LoadU(d, matrix + k * stride + i), factors[k], sum);
    }
    hn::StoreU(hn::Add(sum, hn::LoadU(d, y + i)), d, y + i);
  }
  if (i == count) return;
  auto sum = hn::Zero(d);
  for (int k = 0; k < kRows; ++k) {
    sum = hn::MulAdd(hn::LoadN(d, matrix + k * stride + i, count - i), hn::Set(d, x[k]), sum);
  }
  hn::StoreU(hn::Add(sum, hn::LoadU(d, y + i)), d, y + i);
}

template <typename T>
void AddScaledRows(const T* matrix, int64_t stride, int64_t count, int64_t depth, const T* x,
                   T* y) {
  int64_t k = 0;
  for (; k + 8 <= depth; k += 8) AddSomeRows<T, 8>(matrix + k * stride, stride, count, x + k, y);
  for (; k < depth; ++k) AddSomeRows<T, 1>(matrix + k * stride, stride, count, x + k, y);
}

}  // namespace rillflow::gemm::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
