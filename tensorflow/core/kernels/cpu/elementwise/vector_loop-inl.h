// Makes Loops of vector formulas for float and double, and of the cheapest ones for halves.
#if defined(RILLFLOW_VECTOR_LOOP_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef RILLFLOW_VECTOR_LOOP_INL_H_
#undef RILLFLOW_VECTOR_LOOP_INL_H_
#else
#define RILLFLOW_VECTOR_LOOP_INL_H_
#endif

#include <cstring>
#include <utility>

#include "hwy/highway.h"
#include "tensorflow/core/kernels/cpu/elementwise/loop_tables.h"
#include "tensorflow/core/kernels/cpu/simd/polynomial-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rillflow::HWY_NAMESPACE {

// Runs `loop` on fewer elements than a vector holds. They go through the same instructions as all
// others, which keeps a result independent of its position and each formula compiled only once.
template <class D>
HWY_NOINLINE void RunPadded(D d, Loop loop, const hn::TFromD<D>* const* inputs, int arity,
                            void* output, bool is_test, int64_t count) {
  using T = hn::TFromD<D>;
  HWY_ALIGN T padded[3][hn::MaxLanes(d)], results[hn::MaxLanes(d)];
  for (int i = 0; i < arity; ++i) {
    hn::Store(hn::LoadNOr(Splat(d, 1), d, inputs[i], count), d, padded[i]);
  }
  const void* const pointers[] = {padded[0], padded[1], padded[2]};
  loop(pointers, results, hn::Lanes(d), 0);
  std::memcpy(output, results, is_test ? count : count * sizeof(T));
}

// Evaluates kCount consecutive vectors, all before storing any, so that their work can overlap.
template <class Formulas, Formula kFormula, int kCount, class D, typename T, typename Result>
HWY_INLINE void EvaluateVectors(D d, const T* x, const T* y, const T* z, Result* results) {
  const auto result =
      Formulas::Evaluate(FormulaTag<kFormula>(), hn::LoadU(d, x), hn::LoadU(d, y), hn::LoadU(d, z));
  if constexpr (constexpr int kNext = hn::MaxLanes(D()); kCount > 1) {
    EvaluateVectors<Formulas, kFormula, kCount - 1>(d, x + kNext, y + kNext, z + kNext,
                                                    results + kNext);
  }
  if constexpr (IsTest(kFormula)) {
    const hn::RebindToUnsigned<D> du;
    const hn::Rebind<uint8_t, D> d8;
    const auto truths = hn::IfThenElseZero(hn::RebindMask(du, result), hn::Set(du, 1));
    hn::StoreU(hn::TruncateTo(d8, truths), d8, results);
  } else {
    hn::StoreU(result, d, results);
  }
}

// Unrolling lengthens the build, so it is kept for the float32 formulas that fused programs lean
// on.
template <typename T>
constexpr int VectorsPerStep(Formula formula) {
  using enum Formula;
  if (sizeof(T) != 4) return 1;
  const bool is_basic = formula >= kAdd && formula <= kMinimum;
  return is_basic || formula == kSquare || formula == kRelu || formula == kReluGrad ||
                 formula == kTanh
             ? 4
             : 1;
}

template <class Formulas, Formula kFormula>
void VectorLoop(const void* const* inputs, void* output, int64_t count, unsigned scalars) {
  using T = hn::TFromV<typename Formulas::V>;
  constexpr hn::ScalableTag<T> d;
  constexpr int kArity = Arity(kFormula), kLanes = hn::MaxLanes(d);
  constexpr int kUnroll = VectorsPerStep<T>(kFormula);
  // A scalar is read from a row of copies, without advancing: one body serves every case.
  HWY_ALIGN T copies[kArity][kUnroll * kLanes];
  const T* starts[kArity];
  int64_t steps[kArity];
#pragma GCC unroll 3
  for (int i = 0; i < kArity; ++i) {
    starts[i] = static_cast<const T*>(inputs[i]), steps[i] = kLanes;
    if (scalars >> i & 1) {
      for (int j = 0; j < kUnroll; ++j)
        hn::Store(hn::Set(d, *starts[i]), d, copies[i] + j * kLanes);
      starts[i] = copies[i], steps[i] = 0;
    }
  }
  const T *x = starts[0], *y = starts[kArity > 1], *z = starts[kArity - 1];
  auto* results = static_cast<hwy::If<IsTest(kFormula), uint8_t, T>*>(output);
  const auto* const end = results + (count & -kLanes);
  for (; kUnroll > 1 && end - results >= kUnroll * kLanes; results += kUnroll * kLanes) {
    EvaluateVectors<Formulas, kFormula, kUnroll>(d, x, y, z, results);
    x += kUnroll * steps[0], y += kUnroll * steps[kArity > 1], z += kUnroll * steps[kArity - 1];
  }
  for (; results != end; results += kLanes) {
    EvaluateVectors<Formulas, kFormula, 1>(d, x, y, z, results);
    x += steps[0], y += steps[kArity > 1], z += steps[kArity - 1];
  }
  if (const int64_t rest = count & (kLanes - 1)) {
    const T* const tails[] = {x, y, z};
    RunPadded(d, VectorLoop<Formulas, kFormula>, tails, kArity, results, IsTest(kFormula), rest);
  }
}

// The formulas that take less time than converting halves in passes of their own would. A NaN that
// they give is an operand or the default one, so rounding to bfloat16 cannot carry out of it.
constexpr bool ConvertsHalvesItself(Formula formula) {
  using enum Formula;
  return HWY_TARGET != HWY_SSE2 && ((formula >= kAdd && formula <= kMinimum) ||
                                    formula == kSquare || formula == kSquaredDifference ||
                                    formula == kRsqrt || formula == kRelu || formula == kReluGrad);
}

// Evaluates a float32 formula on two vectors' worth of halves.
template <class Formulas, Formula kFormula, DType kHalf>
HWY_INLINE void EvaluateHalves(const uint16_t* x, const uint16_t* y, uint16_t* results) {
  constexpr hn::ScalableTag<float> d;
  const auto evaluate = [](auto a, auto b) HWY_ATTR {
    return Formulas::Evaluate(FormulaTag<kFormula>(), a, b, b);
  };
  if constexpr (kHalf == DType::kFloat16) {
    constexpr hn::Rebind<hwy::float16_t, decltype(d)> dh;
    constexpr hn::RebindToUnsigned<decltype(dh)> bits;
    constexpr size_t kLanes = hn::MaxLanes(d);
#pragma GCC unroll 2
    for (size_t i = 0; i < 2 * kLanes; i += kLanes) {
      const auto result = evaluate(hn::PromoteTo(d, hn::BitCast(dh, hn::LoadU(bits, x + i))),
                                   hn::PromoteTo(d, hn::BitCast(dh, hn::LoadU(bits, y + i))));
      hn::StoreU(hn::BitCast(bits, hn::DemoteTo(dh, result)), bits, results + i);
    }
  } else {
    // The even and the odd elements each become a vector of floats, with no shuffle.
    constexpr hn::ScalableTag<uint32_t> du;
    constexpr hn::ScalableTag<uint16_t> bits;
    const auto rounded = [&](auto a, auto b) HWY_ATTR {
      const auto exact = hn::BitCast(du, evaluate(hn::BitCast(d, a), hn::BitCast(d, b)));
      const auto to_even = hn::And(hn::ShiftRight<16>(exact), hn::Set(du, 1));
      return hn::Add(hn::Add(exact, hn::Set(du, 0x7fff)), to_even);
    };
    const auto a = hn::BitCast(du, hn::LoadU(bits, x)), b = hn::BitCast(du, hn::LoadU(bits, y));
    const auto upper = hn::Set(du, 0xffff0000);
    const auto even = hn::ShiftRight<16>(rounded(hn::ShiftLeft<16>(a), hn::ShiftLeft<16>(b)));
    const auto odd = rounded(hn::And(a, upper), hn::And(b, upper));
    hn::StoreU(hn::OddEven(hn::BitCast(bits, odd), hn::BitCast(bits, even)), bits, results);
  }
}

template <class Formulas, Formula kFormula, DType kHalf>
void HalfVectorLoop(const void* const* inputs, void* output, int64_t count, unsigned scalars) {
  constexpr hn::ScalableTag<uint16_t> d;
  constexpr int kArity = Arity(kFormula), kLanes = hn::MaxLanes(d);
  HWY_ALIGN uint16_t copies[kArity][kLanes];
  const uint16_t* next[kArity];
  int64_t steps[kArity];
#pragma GCC unroll 2
  for (int i = 0; i < kArity; ++i) {
    next[i] = static_cast<const uint16_t*>(inputs[i]), steps[i] = kLanes;
    if (scalars >> i & 1) {
      hn::Store(hn::Set(d, *next[i]), d, copies[i]);
      next[i] = copies[i], steps[i] = 0;
    }
  }
  const uint16_t *x = next[0], *y = next[kArity - 1];
  auto* results = static_cast<uint16_t*>(output);
  for (; count >= kLanes; count -= kLanes, results += kLanes) {
    EvaluateHalves<Formulas, kFormula, kHalf>(x, y, results);
    x += steps[0], y += steps[kArity - 1];
  }
  const uint16_t* const tails[] = {x, y};
  if (count > 0) {
    RunPadded(d, HalfVectorLoop<Formulas, kFormula, kHalf>, tails, kArity, results, false, count);
  }
}

template <template <class> class Family, Formula kFormula, DType kDType>
constexpr Loop VectorLoopIfDefined() {
  using Formulas = Family<hn::ScalableTag<hwy::If<kDType == DType::kFloat64, double, float>>>;
  if constexpr (!requires(Formulas::V x) { Formulas::Evaluate(FormulaTag<kFormula>(), x, x, x); }) {
    return nullptr;
  } else if constexpr (kFullFloats.contains(kDType)) {
    return VectorLoop<Formulas, kFormula>;
  } else if constexpr (ConvertsHalvesItself(kFormula)) {
    return HalfVectorLoop<Formulas, kFormula, kDType>;
  } else {
    return nullptr;
  }
}

template <template <class> class Formulas, int... kNumbers>
Loop FindVectorLoop(Formula formula, DType dtype, std::integer_sequence<int, kNumbers...>) {
  using enum DType;
  static constexpr Loop kLoops[][4] = {
      {VectorLoopIfDefined<Formulas, Formula{kNumbers}, kFloat32>(),
       VectorLoopIfDefined<Formulas, Formula{kNumbers}, kFloat64>(),
       VectorLoopIfDefined<Formulas, Formula{kNumbers}, kFloat16>(),
       VectorLoopIfDefined<Formulas, Formula{kNumbers}, kBFloat16>()}...};
  const int column = dtype == kFloat32 ? 0 : dtype == kFloat64 ? 1 : dtype == kFloat16 ? 2 : 3;
  return kLoops[static_cast<int>(formula)][column];
}

// The loop of one of the formulas that Formulas<D> defines, or null.
template <template <class> class Formulas>
Loop FindVectorLoop(Formula formula, DType dtype) {
  return FindVectorLoop<Formulas>(formula, dtype, std::make_integer_sequence<int, kNumFormulas>());
}

}  // namespace rillflow::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
