#include "tensorflow/core/kernels/cpu/elementwise/formula_of_loop.h"

#include <unordered_map>

namespace rillflow {

std::optional<Formula> FormulaOfLoop(Loop loop, DType dtype) {
  thread_local std::unordered_map<Loop, Formula> known;
  const auto entry = known.find(loop);
  if (entry != known.end() && FormulaLoop(entry->second, dtype) == loop) return entry->second;
  for (int number = 0; number < kNumFormulas; ++number) {
    if (FormulaLoop(Formula(number), dtype) == loop) return known[loop] = Formula(number);
  }
  return std::nullopt;
}

}  // namespace rillflow
