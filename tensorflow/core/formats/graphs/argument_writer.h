#pragma once

#include "tensorflow/core/formats/graphs/messages.h"

namespace rillflow {

// Describes an input or output of a function: its name, its dtype and what its handle holds.
void WriteArgument(ArgProto* proto, std::string_view name, const ValueInfo& info,
                   MessageArena& arena);

}  // namespace rillflow
