// The GEMM engine's epilogue, for kernels that form their sums without it. None accumulates.
#if defined(TENSORFLOW_CORE_KERNELS_CPU_NN_EPILOGUE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TENSORFLOW_CORE_KERNELS_CPU_NN_EPILOGUE_INL_H_
#undef TENSORFLOW_CORE_KERNELS_CPU_NN_EPILOGUE_INL_H_
#else
#define TENSORFLOW_CORE_KERNELS_CPU_NN_EPILOGUE_INL_H_
#endif

#include <cstdint>
#include <limits>

#include "hwy/highway.h"
#include "tensorflow/core/kernels/cpu/gemm/epilogue.h"

HWY_BEFORE_NAMESPACE();
namespace rillflow::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// The epilogue up to its clamp, for the lanes from one channel on.
template <typename D, typename T = hn::TFromD<D>>
class ChannelEpilogue {
 public:
  HWY_INLINE ChannelEpilogue(D d, const gemm::Epilogue<T>& epilogue, int64_t channel)
      // Adding -0 changes no number, not even the sign of a zero.
      : scale_(epilogue.scale ? hn::LoadU(d, epilogue.scale + channel) : hn::Set(d, 1)),
        bias_(epilogue.bias ? hn::LoadU(d, epilogue.bias + channel) : hn::Set(d, T{-0.0})),
        lower_(hn::Set(d, epilogue.clamp ? epilogue.lower : -kInfinity)),
        upper_(hn::Set(d, epilogue.clamp ? epilogue.upper : kInfinity)),
        residual_(epilogue.residual) {}

  HWY_INLINE void Store(hn::Vec<D> sum, T* output, int64_t offset) const {
    sum = hn::MulAdd(sum, scale_, bias_);
    if (residual_) sum = hn::Add(sum, hn::LoadU(D(), residual_ + offset));
    auto limited = hn::Min(upper_, hn::Max(lower_, sum));
    // On x86 these pass a NaN in their second operand.
    if constexpr (!HWY_ARCH_X86) limited = hn::IfThenElse(hn::IsNaN(sum), sum, limited);
    hn::StoreU(limited, D(), output + offset);
  }

 private:
  static constexpr T kInfinity = std::numeric_limits<T>::infinity();

  hn::Vec<D> scale_, bias_, lower_, upper_;
  const T* residual_;
};

// The rest of the epilogue.
template <typename T>
HWY_INLINE void Activate(const gemm::Epilogue<T>& epilogue, T* values, int64_t count) {
  const void* input = values;
  if (epilogue.activation) epilogue.activation(&input, values, count, 0);
}

}  // namespace rillflow::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
