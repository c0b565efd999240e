// One kernel's use of another, which spares instantiating its arithmetic again for every dtype.
#pragma once

#include "tensorflow/core/framework/attributes.h"

namespace rillflow::nested {

// An output of the op's CPU kernel. Tapes and tracers do not see it.
Tensor Compute(std::string_view op, std::initializer_list<Tensor> inputs, const Attrs& attrs = {},
               int output = 0);

// The tensor itself if it has that dtype.
Tensor Converted(const Tensor& tensor, DType dtype);

}  // namespace rillflow::nested
