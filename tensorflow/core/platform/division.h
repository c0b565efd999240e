#pragma once

#include <cstdint>

namespace rillflow {

// How many parts of a positive `size` hold `count` items.
inline int64_t DivideUp(int64_t count, int64_t size) { return (count + size - 1) / size; }

}  // namespace rillflow
