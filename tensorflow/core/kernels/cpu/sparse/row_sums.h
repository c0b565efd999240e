// Weighted sums of chosen rows: a sparse matrix times a dense one, and pooled embeddings.
#pragma once

#include "tensorflow/core/framework/tensor.h"

namespace rillflow {

// What a sum is divided by: nothing, its number of terms, or the root of that.
enum class Divisor { kNone, kCount, kRootOfCount };

// Term i adds weights[i] * source[picks[i]] to output[targets[i]]. The caller checks the numbers.
struct RowTerms {
  IntSpan picks;
  IntSpan targets;
  // Absent for ones. It has the source's dtype, or float32 if that is a half.
  Tensor weights;
  Divisor divisor = Divisor::kNone;
};

// Rows run along the first axis. An output row without terms is zero.
void SumRows(const Tensor& source, const RowTerms& terms, const Tensor& output);

}  // namespace rillflow
