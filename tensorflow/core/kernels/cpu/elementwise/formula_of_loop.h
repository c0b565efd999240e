#pragma once

#include <optional>

#include "tensorflow/core/kernels/cpu/elementwise/formula.h"

namespace rillflow {

// The reverse of FormulaLoop, for those who generate code: an op's record names only its loop.
std::optional<Formula> FormulaOfLoop(Loop loop, DType dtype);

}  // namespace rillflow
