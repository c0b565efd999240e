// What this process may use of the machine, given its affinity mask and control groups.
#pragma once

#include <cstdint>

namespace rillflow {

int UsableCores();

// Memory and swap, in bytes.
int64_t UsableMemory();

}  // namespace rillflow
