// The formulas of halves, most of which are those of float32.
#include <utility>

#include "tensorflow/core/kernels/cpu/elementwise/loop_tables.h"
#include "tensorflow/core/kernels/cpu/elementwise/widened_loop.h"

namespace rillflow {
namespace {

[[gnu::noipa]] void RunFormula(const void* const* inputs, void* output, int64_t count,
                               unsigned scalars, Formula formula, DType dtype) {
  RunWidened(FormulaLoop(formula, DType::kFloat32), Arity(formula), IsTest(formula), dtype, inputs,
             output, count, scalars);
}

template <Formula kFormula, DType kDType>
void WidenedLoop(const void* const* inputs, void* output, int64_t count, unsigned scalars) {
  RunFormula(inputs, output, count, scalars, kFormula, kDType);
}

template <int... kNumbers>
Loop Find(Formula formula, DType dtype, std::integer_sequence<int, kNumbers...>) {
  static constexpr Loop kLoops[][2] = {{WidenedLoop<Formula{kNumbers}, DType::kFloat16>,
                                        WidenedLoop<Formula{kNumbers}, DType::kBFloat16>}...};
  return kLoops[static_cast<int>(formula)][dtype == DType::kBFloat16];
}

}  // namespace

Loop HalfLoop(Formula formula, DType dtype) {
  if (const Loop loop = ArithmeticLoop(formula, dtype)) return loop;
  if (const Loop loop = ActivationLoop(formula, dtype)) return loop;
  if (!FormulaLoop(formula, DType::kFloat32)) return nullptr;
  return Find(formula, dtype, std::make_integer_sequence<int, kNumFormulas>());
}

}  // namespace rillflow
