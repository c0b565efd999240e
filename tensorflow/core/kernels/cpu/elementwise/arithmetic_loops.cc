#include "tensorflow/core/kernels/cpu/elementwise/loop_tables.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensorflow/core/kernels/cpu/elementwise/arithmetic_loops.cc"
#include "hwy/foreach_target.h"
#include "tensorflow/core/kernels/cpu/elementwise/arithmetic_formulas-inl.h"
#include "tensorflow/core/kernels/cpu/elementwise/vector_loop-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rillflow::HWY_NAMESPACE {
namespace {

Loop FindArithmetic(Formula formula, DType dtype) {
  return FindVectorLoop<ArithmeticFormulas>(formula, dtype);
}

}  // namespace
}  // namespace rillflow::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rillflow {

HWY_EXPORT(FindArithmetic);

Loop ArithmeticLoop(Formula formula, DType dtype) {
  return HWY_DYNAMIC_DISPATCH(FindArithmetic)(formula, dtype);
}

}  // namespace rillflow
#endif
