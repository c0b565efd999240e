#include "tensorflow/core/kernels/cpu/elementwise/formula.h"

#include "tensorflow/core/kernels/cpu/elementwise/loop_tables.h"

namespace rillflow {

Loop FormulaLoop(Formula formula, DType dtype) {
  if (formula == Formula::kSelect) return SelectLoop(dtype);
  if (formula == Formula::kMakeComplex || kComplex.contains(dtype)) {
    return ComplexLoop(formula, dtype);
  }
  if (kFullFloats.contains(dtype)) {
    if (const Loop loop = ArithmeticLoop(formula, dtype)) return loop;
    if (const Loop loop = ActivationLoop(formula, dtype)) return loop;
    return TranscendentalLoop(formula, dtype);
  }
  if (kHalves.contains(dtype)) return HalfLoop(formula, dtype);
  if (dtype == DType::kString) return StringLoop(formula);
  return kPlainData.contains(dtype) ? IntegerLoop(formula, dtype) : nullptr;
}

}  // namespace rillflow
