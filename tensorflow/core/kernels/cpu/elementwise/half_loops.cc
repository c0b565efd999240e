// Halves are widened by blocks and given to the float32 loop, so each result is rounded once.
#include <algorithm>
#include <utility>

#include "tensorflow/core/kernels/cpu/elementwise/cast.h"
#include "tensorflow/core/kernels/cpu/elementwise/loop_tables.h"

namespace rillflow {
namespace {

[[gnu::noipa]] void RunWidened(const void* const* inputs, void* output, int64_t count,
                               unsigned scalars, Formula formula, DType dtype) {
  constexpr int64_t kBlock = 1024;
  alignas(64) float blocks[3][kBlock], results[kBlock];
  const void* const widened[] = {blocks[0], blocks[1], blocks[2]};
  const void* const narrowed[] = {results};
  const Loop loop = FormulaLoop(formula, DType::kFloat32);
  const Loop widen = CastLoop(dtype, DType::kFloat32), narrow = CastLoop(DType::kFloat32, dtype);
  for (int64_t begin = 0; begin < count; begin += kBlock) {
    const int64_t length = std::min(kBlock, count - begin);
    for (int i = 0; i < Arity(formula); ++i) {
      const bool is_scalar = scalars >> i & 1;
      if (is_scalar && begin > 0) continue;
      const void* input = static_cast<const uint16_t*>(inputs[i]) + begin;
      widen(&input, blocks[i], is_scalar ? 1 : length, 0);
    }
    if (IsTest(formula)) {
      loop(widened, static_cast<bool*>(output) + begin, length, scalars);
    } else {
      loop(widened, results, length, scalars);
      narrow(narrowed, static_cast<uint16_t*>(output) + begin, length, 0);
    }
  }
}

template <Formula kFormula, DType kDType>
void WidenedLoop(const void* const* inputs, void* output, int64_t count, unsigned scalars) {
  RunWidened(inputs, output, count, scalars, kFormula, kDType);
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
