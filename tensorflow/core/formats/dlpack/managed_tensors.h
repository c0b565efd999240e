// Sharing memory with other array libraries. `Managed` is DLManagedTensor or its versioned twin.
#pragma once

#include "dlpack/dlpack.h"
#include "tensorflow/core/framework/tensor.h"
#include "tensorflow/core/platform/function_ref.h"

namespace rillflow {

// A loan of the tensor's data or of a copy, which the result's deleter ends.
template <typename Managed>
Managed* ExportDLPack(const Tensor& source, bool copy);

// Shares the data if it is dense. It calls `on_taken` once the checks have passed, and from then on
// is responsible for calling the deleter.
template <typename Managed>
Tensor ImportDLPack(Managed* managed, FunctionRef<void()> on_taken);

}  // namespace rillflow
