// The limits on what a loaded model does outside the process's memory.
#pragma once

#include <string>

#include "tensorflow/core/framework/io_permission.h"

namespace rillflow {

// Lets an op read below `folder` and print to the terminal, and nothing else.
Ref<IoPermission> ConfineTo(const std::string& folder);

}  // namespace rillflow
