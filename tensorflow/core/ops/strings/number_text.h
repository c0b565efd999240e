// Reading numbers from text, in any locale.
#pragma once

#include <cstdint>
#include <string_view>

#include "tensorflow/core/framework/tensor.h"

namespace rillflow {

inline constexpr DTypeSet kParsedNumbers = kFullFloats | kIndices | DType::kUInt32 | DType::kUInt64;

// Sets element i of a tensor of strings or of kParsedNumbers, and returns whether `text` spells
// one. Space may surround a number. A float that is out of range becomes zero or infinite.
bool ParseElement(std::string_view text, const Tensor& to, int64_t i);

}  // namespace rillflow
