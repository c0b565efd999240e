// Calling an older op outside a graph.
#pragma once

#include "tensorflow/core/runtime/apply.h"

namespace rillflow::c {

// Null unless it is an older op that needs no reference variable.
const OpDef* FindOlderCall(std::string_view type);

// Applies the ops that it is rewritten to, in whatever scope the thread has.
Values ApplyOlder(const OpDef& record, ValueSpan inputs, const Attrs& attrs);

}  // namespace rillflow::c
