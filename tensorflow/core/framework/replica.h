// Which copy of a computation the thread is running.
#pragma once

#include <cstdint>

namespace rillflow {

// Zero, except on the components of a parallel device. Each replica has its own kernel states, so
// a seeded random op gives all of them the same numbers.
inline constinit thread_local uint64_t current_replica = 0;

}  // namespace rillflow
