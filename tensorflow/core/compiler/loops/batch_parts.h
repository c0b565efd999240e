#pragma once

#include "tensorflow/core/compiler/loops/scan.h"

namespace rillflow::loops {

// Divides the scan's batch into parts, if no op of its one body mixes the examples. Threads then
// meet once for the loop rather than for each op, and each keeps its part's state in its own cache.
// The parts follow from the shapes alone, so results do not depend on the thread count.
void DivideBatch(Scan& scan);

}  // namespace rillflow::loops
