// Makes Loops of vector formulas for float and double.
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

// Defines a formula in the vectors x, y and z, as a member of a struct whose vector type is V. A
// test gives a mask.
#undef RF_VECTOR_FORMULA
#define RF_VECTOR_FORMULA(name, ...)                                               \
  static HWY_INLINE auto Evaluate(FormulaTag<Formula::name>, [[maybe_unused]] V x, \
                                  [[maybe_unused]] V y, [[maybe_unused]] V z) {    \
    return __VA_ARGS__;                                                            \
  }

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

template <class Formulas, Formula kFormula>
constexpr Loop VectorLoopIfDefined() {
  if constexpr (requires(Formulas::V x) { Formulas::Evaluate(FormulaTag<kFormula>(), x, x, x); }) {
    return VectorLoop<Formulas, kFormula>;
  } else {
    return nullptr;
  }
}

template <template <class> class Formulas, int... kNumbers>
Loop FindVectorLoop(Formula formula, DType dtype, std::integer_sequence<int, kNumbers...>) {
  static constexpr Loop kLoops[][2] = {
      {VectorLoopIfDefined<Formulas<hn::ScalableTag<float>>, Formula{kNumbers}>(),
       VectorLoopIfDefined<Formulas<hn::ScalableTag<double>>, Formula{kNumbers}>()}...};
  return kLoops[static_cast<int>(formula)][dtype == DType::kFloat64];
}

// The loop of one of the formulas that Formulas<D> defines, or null.
template <template <class> class Formulas>
Loop FindVectorLoop(Formula formula, DType dtype) {
  return FindVectorLoop<Formulas>(formula, dtype, std::make_integer_sequence<int, kNumFormulas>());
}

}  // namespace rillflow::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
