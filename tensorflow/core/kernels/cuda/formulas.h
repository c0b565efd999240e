// The elementwise formulas, which are the CPU's own text.
#pragma once

#include "tensorflow/core/kernels/cuda/one_lane.h"

#define RF_VECTOR_FORMULA(name, ...) \
  static auto Evaluate(FormulaTag<Formula::name>, V x, V y, V z) { return __VA_ARGS__; }
#define RF_SCALAR_FORMULA(name, Result, ...) \
  static Result Evaluate(FormulaTag<Formula::name>, T x, T y, T z) { return __VA_ARGS__; }
// A kernel cannot throw, so the formulas that check their operands are left to the CPU.
#define RF_REQUIRE(...)

namespace rillflow::cuda {

template <Formula>
struct FormulaTag {};

}  // namespace rillflow::cuda

#include "tensorflow/core/kernels/cpu/elementwise/activation_formulas-inl.h"
#include "tensorflow/core/kernels/cpu/elementwise/arithmetic_formulas-inl.h"

namespace rillflow::cuda {

#include "tensorflow/core/kernels/cpu/elementwise/integer_formulas-inl.h"
#include "tensorflow/core/kernels/cpu/elementwise/transcendental_formulas-inl.h"

template <Formula kFormula, class Table, class... Others, typename T>
auto EvaluateInFirst(T x, T y, T z) {
  if constexpr (requires { Table::Evaluate(FormulaTag<kFormula>(), x, y, z); }) {
    return Table::Evaluate(FormulaTag<kFormula>(), x, y, z);
  } else {
    return EvaluateInFirst<kFormula, Others...>(x, y, z);
  }
}

// Halves are widened, and the result is rounded once.
template <Formula kFormula, typename Result, typename First, typename T = First>
Result Evaluate(First x, T y = {}, T z = {}) {
  if constexpr (kFormula == Formula::kSelect) {
    return x ? y : z;
  } else if constexpr (kIsHalf<T>) {
    return Convert<Result>(Evaluate<kFormula, float>(Widen(x), Widen(y), Widen(z)));
  } else if constexpr (kFormula == Formula::kPow) {
    return y == 2 ? x * x : Pow(x, y);
  } else if constexpr (kIsFloating<T>) {
    return EvaluateInFirst<kFormula, ArithmeticFormulas<Lane<T>>, ActivationFormulas<Lane<T>>,
                           TranscendentalFormulas<Lane<T>>>(x, y, z);
  } else if constexpr (kIsSame<T, bool>) {
    return EvaluateInFirst<kFormula, LogicalFormulas>(x, y, z);
  } else if constexpr (requires {
                         OrderedFormulas<T>::Evaluate(FormulaTag<kFormula>(), x, y, z);
                       }) {
    return OrderedFormulas<T>::Evaluate(FormulaTag<kFormula>(), x, y, z);
  } else {
    using Unsigned =
        Either<sizeof(T) == 1, uint8_t, Either<sizeof(T) == 2, uint16_t, decltype(Wrapping(x))>>;
    return Result(SignlessFormulas<Unsigned>::Evaluate(FormulaTag<kFormula>(), x, y, z));
  }
}

}  // namespace rillflow::cuda
