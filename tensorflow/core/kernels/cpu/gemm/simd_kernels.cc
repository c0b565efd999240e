#include "tensorflow/core/kernels/cpu/gemm/simd_kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensorflow/core/kernels/cpu/gemm/simd_kernels.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"
#include "tensorflow/core/kernels/cpu/gemm/pack-inl.h"
#include "tensorflow/core/kernels/cpu/gemm/tile-inl.h"
#include "tensorflow/core/kernels/cpu/gemm/vector-inl.h"

namespace rillflow::gemm::HWY_NAMESPACE {

template <typename T>
constexpr SimdKernels<T> kKernels = {
    .lanes = kLanes<T>,
    .panel_width = kPanelWidth<T>,
    .multiply = MultiplyBlock<T>,
    .store = StoreSums<T>,
    .pack = Pack<T>,
    .pack_left = PackLeft<T>,
    .add_dots = AddDots<T>,
    .add_scaled_rows = AddScaledRows<T>,
};

const SimdKernels<float>* FloatKernels() { return &kKernels<float>; }
const SimdKernels<double>* DoubleKernels() { return &kKernels<double>; }

}  // namespace rillflow::gemm::HWY_NAMESPACE

#if HWY_ONCE
namespace rillflow::gemm {

HWY_EXPORT(FloatKernels);
HWY_EXPORT(DoubleKernels);

template <>
const SimdKernels<float>& ChooseSimdKernels<float>() {
  return *HWY_DYNAMIC_DISPATCH(FloatKernels)();
}

template <>
const SimdKernels<double>& ChooseSimdKernels<double>() {
  return *HWY_DYNAMIC_DISPATCH(DoubleKernels)();
}

}  // namespace rillflow::gemm
#endif
