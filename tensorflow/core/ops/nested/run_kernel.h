// One kernel's use of another, which spares instantiating its arithmetic again for every dtype.
#pragma once

#include "tensorflow/core/framework/attributes.h"

namespace rillflow::nested {

// An output of the op's CPU kernel. Tapes and tracers do not see it.
Tensor Compute(std::string_view op, std::span<const Tensor> inputs, const Attrs& attrs = {},
               int output = 0);
inline Tensor Compute(std::string_view op, std::initializer_list<Tensor> inputs,
                      const Attrs& attrs = {}, int output = 0) {
  return Compute(op, std::span(inputs.begin(), inputs.size()), attrs, output);
}

// These take numbers and bools. The first two give the tensor itself if it has that dtype.
Tensor Converted(const Tensor& tensor, DType dtype);
// Room for a result that is computed in `dtype`, and then converted into `output`.
Tensor StandIn(const Tensor& output, DType dtype);
// Does nothing if `from` is the output itself.
void ConvertInto(const Tensor& from, const Tensor& output);

}  // namespace rillflow::nested
