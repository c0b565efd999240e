// Resources that graphs find by name, so that every run of a node gives the same one.
#pragma once

#include "tensorflow/core/framework/op_context.h"

namespace rillflow {

// The handle of the resource that the op's `container` and `shared_name` name, which `make` makes
// on first use and which lasts until it is destroyed. Without a name it is a new resource, which
// lasts as long as its handles.
Tensor SharedResource(const OpContext& context, FunctionRef<Ref<Object>()> make);

}  // namespace rillflow
