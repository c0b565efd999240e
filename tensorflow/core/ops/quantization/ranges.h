// What the quantization ops share: a range for the whole tensor, or for each channel.
#pragma once

#include <vector>

#include "tensorflow/core/kernels/cpu/quantization/grid.h"
#include "tensorflow/core/runtime/gradients.h"

namespace rillflow::quantization {

// Checks that the two inputs after `data` bound each of its channels along `axis`, or all of it if
// that is -1. Returns their shape.
Shape RangeShape(const ShapeContext& context, int data, int64_t axis);

// A grid for each pair of bounds in the inputs `first` and `first` + 1, with only those set.
std::vector<Grid> ReadRanges(const KernelContext& context, int first);
void RequireOrdered(const Grid& range);
// Sets the outputs 1 and 2.
void WriteRanges(KernelContext& context, std::span<const Grid> grids);

// Fits the range to the integers [least, most] with zero at zero, computing in T.
template <typename T>
Grid SymmetricGrid(const Grid& range, double least, double most);

// Sets output 0 from input 0, computing in the dtype `work`.
void MoveInput(KernelContext& context, DType work, int axis, std::span<const Grid> grids,
               Rounding rounding);

// For a gradient op whose first inputs are the gradient and the data. Sets output 0 and, if there
// are such, those of the two bounds.
void PassGradient(KernelContext& context, int axis, std::span<const Grid> grids);
void PassedGradientShape(ShapeContext& context, int64_t axis);
// The gradient of such an op.
void PassAgain(GradContext& context);

inline DType WorkDType(DType dtype) {
  return dtype == DType::kFloat64 || dtype == DType::kQInt32 ? DType::kFloat64 : DType::kFloat32;
}

}  // namespace rillflow::quantization
