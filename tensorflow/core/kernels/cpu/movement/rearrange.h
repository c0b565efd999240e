// Kernels made of strided copies. They take any dtype, and trust that the shapes were checked.
#pragma once

#include <span>

#include "tensorflow/core/framework/tensor.h"

namespace rillflow {

// Sets every element of `output` to the one element of `value`.
void Fill(const Tensor& value, const Tensor& output);
void FillZeros(const Tensor& output);

// Repeats `input` up to the shape of `output`, by NumPy's rule.
void Broadcast(const Tensor& input, const Tensor& output);

// Repeats `input` whole along each axis, up to the sizes of `output`, which has the same rank.
void Tile(const Tensor& input, const Tensor& output);

// Seen as matrices of `rows` rows, the parts lie side by side in the whole.
void JoinColumns(std::span<const Tensor* const> parts, int64_t rows, const Tensor& whole);
void SplitColumns(const Tensor& whole, int64_t rows, std::span<const Tensor* const> parts);

// The axes are distinct and not negative.
void Reverse(const Tensor& input, IntSpan axes, const Tensor& output);

// For each position b along `batch_axis`, reverses the first lengths[b] items of `sequence_axis`.
void ReverseSequences(const Tensor& input, IntSpan lengths, int batch_axis, int sequence_axis,
                      const Tensor& output);

// Moves element i of each axis to i + shifts[axis], wrapping around. Shifts are in [0, size).
void Roll(const Tensor& input, IntSpan shifts, const Tensor& output);

// Puts `input` at the corner `before` of `output`, and the one element of `value` around it.
void Pad(const Tensor& input, IntSpan before, const Tensor& value, const Tensor& output);

// The same with mirror images around it, which leave out `skipped` (0 or 1) edge elements.
void MirrorPad(const Tensor& input, IntSpan before, int skipped, const Tensor& output);

}  // namespace rillflow
