#include "tensorflow/core/kernels/cpu/elementwise/loop_tables.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensorflow/core/kernels/cpu/elementwise/activation_loops.cc"
#include "hwy/foreach_target.h"
#include "tensorflow/core/kernels/cpu/elementwise/activation_formulas-inl.h"
#include "tensorflow/core/kernels/cpu/elementwise/vector_loop-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rillflow::HWY_NAMESPACE {
namespace {

Loop FindActivation(Formula formula, DType dtype) {
  return FindVectorLoop<ActivationFormulas>(formula, dtype);
}

}  // namespace
}  // namespace rillflow::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rillflow {

HWY_EXPORT(FindActivation);

Loop ActivationLoop(Formula formula, DType dtype) {
  return HWY_DYNAMIC_DISPATCH(FindActivation)(formula, dtype);
}

}  // namespace rillflow
#endif
