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

template <class D>
struct TranscendentalFormulas {
  using V = hn::Vec<D>;
  static constexpr D d{};

  RF_VECTOR_FORMULA(kExp, Exp(d, x))
  RF_VECTOR_FORMULA(kExpm1, Expm1(d, x))
  RF_VECTOR_FORMULA(kLog, Log(d, x))
  RF_VECTOR_FORMULA(kLog1p, Log1p(d, x))
  RF_VECTOR_FORMULA(kSin, Sin(d, x))
  RF_VECTOR_FORMULA(kCos, Cos(d, x))
  RF_VECTOR_FORMULA(kTan, Tan(d, x))
  RF_VECTOR_FORMULA(kAsin, Asin(d, x))
  RF_VECTOR_FORMULA(kAcos, Acos(d, x))
  RF_VECTOR_FORMULA(kAtan, Atan(d, x))
  RF_VECTOR_FORMULA(kSinh, Sinh(d, x))
  RF_VECTOR_FORMULA(kCosh, Cosh(d, x))
  RF_VECTOR_FORMULA(kAsinh, Asinh(d, x))
  RF_VECTOR_FORMULA(kAcosh, Acosh(d, x))
  RF_VECTOR_FORMULA(kAtanh, Atanh(d, x))
  RF_VECTOR_FORMULA(kErf, Erf(d, x))
  RF_VECTOR_FORMULA(kErfc, Erfc(d, x))
  RF_VECTOR_FORMULA(kAtan2, Atan2(d, x, y))
  RF_VECTOR_FORMULA(kXlogy, hn::IfThenZeroElse(x == hn::Zero(d), Log(d, y) * x))
  RF_VECTOR_FORMULA(kXlog1py, hn::IfThenZeroElse(x == hn::Zero(d), Log1p(d, y) * x))
};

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
