// Makes Loops of scalar formulas, for the dtypes that are left to the compiler to vectorize.
#pragma once

#include <initializer_list>
#include <utility>

#include "tensorflow/core/kernels/cpu/elementwise/loop_tables.h"

namespace rillflow {

// Runs `loop` with its scalar inputs written out by blocks, so that it needs only one body.
void RunWithScalarsRepeated(Loop loop, const void* const* inputs, void* output, int64_t count,
                            unsigned scalars, std::initializer_list<int> input_sizes,
                            int output_size);

// Defines a formula in x, y and z, as a member of a struct whose element type is T.
#define RF_SCALAR_FORMULA(name, Result, ...)                                                    \
  static Result Evaluate(FormulaTag<Formula::name>, [[maybe_unused]] T x, [[maybe_unused]] T y, \
                         [[maybe_unused]] T z) {                                                \
    return __VA_ARGS__;                                                                         \
  }

template <class Formulas, Formula kFormula>
void PlainLoop(const void* const* inputs, void* output, int64_t count, unsigned scalars) {
  using T = Formulas::Element;
  using Result = decltype(Formulas::Evaluate(FormulaTag<kFormula>(), T(), T(), T()));
  constexpr int kArity = Arity(kFormula);
  if (scalars) {
    return RunWithScalarsRepeated(
        PlainLoop<Formulas, kFormula>, inputs, output, count, scalars,
        {sizeof(T), kArity > 1 ? sizeof(T) : 0, kArity > 2 ? sizeof(T) : 0}, sizeof(Result));
  }
  const T* x = static_cast<const T*>(inputs[0]);
  const T* y = static_cast<const T*>(inputs[kArity > 1]);
  const T* z = static_cast<const T*>(inputs[kArity - 1]);
  Result* results = static_cast<Result*>(output);
#pragma GCC ivdep
  for (int64_t i = 0; i < count; ++i) {
    results[i] = Formulas::Evaluate(FormulaTag<kFormula>(), x[i], y[i], z[i]);
  }
}

template <class Formulas, Formula kFormula>
constexpr Loop PlainLoopIfDefined() {
  if constexpr (requires { Formulas::Evaluate(FormulaTag<kFormula>(), {}, {}, {}); }) {
    return PlainLoop<Formulas, kFormula>;
  } else {
    return nullptr;
  }
}

// The loop of one of the formulas that `Formulas` defines, or null.
template <class Formulas>
Loop FindPlainLoop(Formula formula) {
  return [formula]<int... kNumbers>(std::integer_sequence<int, kNumbers...>) {
    static constexpr Loop kLoops[] = {PlainLoopIfDefined<Formulas, Formula{kNumbers}>()...};
    return kLoops[static_cast<int>(formula)];
  }(std::make_integer_sequence<int, kNumFormulas>());
}

}  // namespace rillflow
