// Limits on what a file may make us allocate.
#pragma once

#include <cstdint>

namespace rillflow {

// The number of bytes in an environment variable, or `usual` if it is not set.
int64_t LimitFromEnvironment(const char* variable, int64_t usual);

}  // namespace rillflow
