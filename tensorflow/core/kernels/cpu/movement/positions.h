// Kernels that find where elements are. A gather or scatter of rows can then move them.
#pragma once

#include <cstdint>
#include <vector>

#include "tensorflow/core/framework/tensor.h"

namespace rillflow {

// The coordinates of the elements that are not zero, in order, as int64[count, rank].
Tensor NonzeroCoordinates(const Tensor& input);

// Groups of equal elements, numbered in order of appearance. A NaN equals nothing.
struct ElementGroups {
  // For each element, the number of its group.
  Tensor numbers;
  // For each group, the int64 position of its first element.
  Tensor firsts;
};
ElementGroups GroupEqualElements(const Tensor& input, DType number_dtype);

// How often each of [0, limit) occurs in `numbers`, which holds nothing else.
std::vector<int64_t> CountOccurrences(const Tensor& numbers, int64_t limit);

}  // namespace rillflow
