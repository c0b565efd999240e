#include "tensorflow/core/kernels/cpu/elementwise/loop_tables.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensorflow/core/kernels/cpu/elementwise/transcendental_loops.cc"
#include "hwy/foreach_target.h"
#include "tensorflow/core/kernels/cpu/elementwise/power-inl.h"
#include "tensorflow/core/kernels/cpu/elementwise/vector_loop-inl.h"
#include "tensorflow/core/kernels/cpu/simd/trigonometry-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rillflow::HWY_NAMESPACE {
namespace {

#include "tensorflow/core/kernels/cpu/elementwise/transcendental_formulas-inl.h"

Loop FindTranscendental(Formula formula, DType dtype) {
  if (formula != Formula::kPow) return FindVectorLoop<TranscendentalFormulas>(formula, dtype);
  return dtype == DType::kFloat32 ? kPowerLoop<float> : kPowerLoop<double>;
}

}  // namespace
}  // namespace rillflow::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rillflow {

HWY_EXPORT(FindTranscendental);

Loop TranscendentalLoop(Formula formula, DType dtype) {
  return HWY_DYNAMIC_DISPATCH(FindTranscendental)(formula, dtype);
}

}  // namespace rillflow
#endif
