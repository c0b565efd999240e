#include <functional>
#include <string>

#include "tensorflow/core/kernels/cpu/elementwise/loop_tables.h"

namespace rillflow {
namespace {

template <typename Result, typename Operator>
void BinaryLoop(const void* const* inputs, void* output, int64_t count, unsigned scalars) {
  const auto* x = static_cast<const std::string*>(inputs[0]);
  const auto* y = static_cast<const std::string*>(inputs[1]);
  for (int64_t i = 0; i < count; ++i) {
    static_cast<Result*>(output)[i] = Operator()(x[scalars & 1 ? 0 : i], y[scalars & 2 ? 0 : i]);
  }
}

}  // namespace

Loop StringLoop(Formula formula) {
  if (formula == Formula::kAdd) return BinaryLoop<std::string, std::plus<>>;
  if (formula == Formula::kEqual) return BinaryLoop<bool, std::equal_to<>>;
  return formula == Formula::kNotEqual ? BinaryLoop<bool, std::not_equal_to<>> : nullptr;
}

}  // namespace rillflow
