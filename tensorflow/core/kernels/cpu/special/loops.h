// Loops of special functions. Every dtype is computed in double, unless there is a vector loop.
#pragma once

#include <utility>

#include "tensorflow/core/framework/dtype.h"
#include "tensorflow/core/framework/loop.h"
#include "tensorflow/core/kernels/cpu/elementwise/widened_loop.h"

namespace rillflow::special {

void LogGammaOfFloats(const void* const* inputs, void* output, int64_t count, unsigned scalars);
void DigammaOfFloats(const void* const* inputs, void* output, int64_t count, unsigned scalars);
void ScaledBesselI0OfFloats(const void* const* inputs, void* output, int64_t count,
                            unsigned scalars);
void ScaledBesselI1OfFloats(const void* const* inputs, void* output, int64_t count,
                            unsigned scalars);
void InverseErfOfFloats(const void* const* inputs, void* output, int64_t count, unsigned scalars);
void NormalQuantileOfFloats(const void* const* inputs, void* output, int64_t count,
                            unsigned scalars);

template <typename... Arguments>
constexpr int ArityOf(double (*)(Arguments...)) {
  return sizeof...(Arguments);
}

template <auto kFunction, typename T = double>
void ScalarLoop(const void* const* inputs, void* output, int64_t count, unsigned scalars) {
  [&]<int... k>(std::integer_sequence<int, k...>) {
    for (int64_t i = 0; i < count; ++i) {
      static_cast<T*>(output)[i] =
          kFunction(static_cast<const T*>(inputs[k])[scalars >> k & 1 ? 0 : i]...);
    }
  }(std::make_integer_sequence<int, ArityOf(kFunction)>());
}

template <Loop kLoop, int kArity, DType kNarrow>
void HalfLoop(const void* const* inputs, void* output, int64_t count, unsigned scalars) {
  RunWidened(kLoop, kArity, /*is_test=*/false, kNarrow, inputs, output, count, scalars);
}

// The loop of kFunction for a floating dtype.
template <auto kFunction, Loop kFloats = ScalarLoop<kFunction, float>>
Loop FindLoop(DType dtype) {
  constexpr int kArity = ArityOf(kFunction);
  if (dtype == DType::kFloat16) return HalfLoop<kFloats, kArity, DType::kFloat16>;
  if (dtype == DType::kBFloat16) return HalfLoop<kFloats, kArity, DType::kBFloat16>;
  return dtype == DType::kFloat32 ? kFloats : ScalarLoop<kFunction>;
}

}  // namespace rillflow::special
