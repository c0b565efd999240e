// Parts of tensors, which a checkpoint may store apart.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tensorflow/core/framework/tensor.h"

namespace rillflow {

struct Extent {
  static constexpr int64_t kWhole = -1;

  int64_t start = 0;
  int64_t length = kWhole;
};

// A box within a tensor of the shape `whole`.
struct TensorSlice {
  // All of the tensor.
  static TensorSlice All(const Shape& whole);
  // From the whole's sizes and then an extent for each axis, as in "4 6 0,2:-". Nothing for "".
  static std::optional<TensorSlice> Parse(std::string_view text);

  bool is_valid() const;
  Shape shape() const;
  // What it has in common with another slice of the same tensor.
  TensorSlice Overlap(const TensorSlice& other) const;
  // Its key in a checkpoint's index, given the tensor's.
  std::string Key(std::string_view name) const;

  Shape whole;
  std::vector<Extent> extents;
};

// Copies what two slices have in common, between tensors that hold their elements.
void CopyOverlap(const TensorSlice& from, const Tensor& source, const TensorSlice& to,
                 const Tensor& target);

}  // namespace rillflow
