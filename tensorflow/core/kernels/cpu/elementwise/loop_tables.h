// Where FormulaLoop finds the loops of each kind of dtype. Each returns null for what it lacks.
#pragma once

#include "tensorflow/core/kernels/cpu/elementwise/formula.h"

namespace rillflow {

// Lets a formula be defined by an overload.
template <Formula kFormula>
struct FormulaTag {};

// Defines a formula in the vectors x, y and z, as a member of a struct whose vector type is V. A
// test gives a mask.
#define RF_VECTOR_FORMULA(name, ...)                                               \
  static HWY_INLINE auto Evaluate(FormulaTag<Formula::name>, [[maybe_unused]] V x, \
                                  [[maybe_unused]] V y, [[maybe_unused]] V z) {    \
    return __VA_ARGS__;                                                            \
  }

// For float32 and float64, in three parts that compile separately. A few take halves too.
Loop ArithmeticLoop(Formula formula, DType dtype);
Loop TranscendentalLoop(Formula formula, DType dtype);
Loop ActivationLoop(Formula formula, DType dtype);

Loop HalfLoop(Formula formula, DType dtype);
// Also for bool and the quantized dtypes.
Loop IntegerLoop(Formula formula, DType dtype);
// Also kMakeComplex, by the dtype of its parts.
Loop ComplexLoop(Formula formula, DType dtype);
Loop StringLoop(Formula formula);
Loop SelectLoop(DType dtype);

}  // namespace rillflow
