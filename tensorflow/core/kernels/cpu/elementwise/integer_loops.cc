#include <algorithm>
#include <bit>
#include <type_traits>

#include "tensorflow/core/kernels/cpu/elementwise/plain_loop.h"
#include "tensorflow/core/platform/errors.h"

namespace rillflow {
namespace {

#include "tensorflow/core/kernels/cpu/elementwise/integer_formulas-inl.h"

template <typename Signed>
Loop Find(Formula formula, bool is_unsigned) {
  using Unsigned = std::make_unsigned_t<Signed>;
  if (const Loop loop = FindPlainLoop<SignlessFormulas<Unsigned>>(formula)) return loop;
  return is_unsigned ? FindPlainLoop<OrderedFormulas<Unsigned>>(formula)
                     : FindPlainLoop<OrderedFormulas<Signed>>(formula);
}

}  // namespace

Loop IntegerLoop(Formula formula, DType dtype) {
  if (dtype == DType::kBool) return FindPlainLoop<LogicalFormulas>(formula);
  if (formula == Formula::kDiv) formula = Formula::kTruncateDiv;
  const bool is_unsigned = (kUnsignedIntegers | DType::kQUInt8 | DType::kQUInt16).contains(dtype);
  switch (DTypeSize(dtype)) {
    case 1:
      return Find<int8_t>(formula, is_unsigned);
    case 2:
      return Find<int16_t>(formula, is_unsigned);
    case 4:
      return Find<int32_t>(formula, is_unsigned);
    default:
      return Find<int64_t>(formula, is_unsigned);
  }
}

}  // namespace rillflow
