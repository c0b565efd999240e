// Strided copies on the current GPU, for plain data of any dtype.
#pragma once

#include "tensorflow/core/cuda/programs/program.h"

namespace rillflow::cuda {

// The source may lie in any memory.
struct BoxCopy {
  Dims box;
  Operand from, to;
};

// Neighbours with equal boxes share a launch. None may read what another writes.
void CopyBoxes(std::span<const BoxCopy> copies);
inline void CopyBox(const BoxCopy& copy) { CopyBoxes({&copy, 1}); }

// Repeats `input` up to the shape of `output`, by NumPy's rule.
void Broadcast(const Tensor& input, const Tensor& output);
void FillZeros(const Tensor& output);

// The box that `layout` gives in `input`, which lies on the GPU. It is a view if it can be.
Tensor ReadBox(const Tensor& input, const Layout& layout, const Shape& shape);
// The same for axis perm[i] as axis i.
Tensor Permuted(const Tensor& input, IntSpan perm);

// `input` at the corner `before` of a new tensor, with `value` around it.
Tensor Padded(const Tensor& input, IntSpan before, const Tensor& value, const Shape& shape);

}  // namespace rillflow::cuda
