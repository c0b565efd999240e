// The inner loops of reductions. Reduce drives them over any axes, and a fused program may call
// the row loop on a block that it has just computed.
#pragma once

#include <cstdint>

#include "tensorflow/core/framework/dtype.h"
#include "tensorflow/core/kernels/cpu/reduction/reducer.h"

namespace rillflow {

// A loop keeps only a few running results, so its rounding error grows with its length. Longer
// rows and columns are cut into blocks of these lengths, whose results are reduced in turn.
inline constexpr int64_t kRowBlock = 4096;
inline constexpr int64_t kColumnBlock = 64;
// A block of columns gives the same bits in parts, if each but the last has a multiple of this many
// rows.
inline constexpr int64_t kColumnGroup = 8;

struct ReductionLoops {
  // One partial result for each of `count` consecutive rows of `length` elements. Its bits depend
  // on that row alone.
  void (*rows)(const void* input, void* partials, int64_t count, int64_t length);
  // One partial result for each of `width` columns of `length` rows, `stride` elements apart. If it
  // `continues`, the partial results are those of earlier rows at first.
  void (*columns)(const void* input, void* partials, int64_t length, int64_t width, int64_t stride,
                  bool continues);
};

// Partial results may be wider than elements: those of the half types are float32.
struct ReductionKernel {
  ReductionLoops from_elements;
  ReductionLoops from_partials;
  // Turns `count` partial results, each of `length` elements, into outputs. It may work in place
  // if the two have the same size. Null if a partial result is already an output.
  void (*finish)(const void* partials, void* output, int64_t count, int64_t length);
  int partial_size;
};

// SIMD loops for floating dtypes, and plain ones for the others.
ReductionKernel FloatingReductionKernel(Reducer reducer, DType dtype);
ReductionKernel PlainReductionKernel(Reducer reducer, DType dtype);

// Throws if `reducer` is not defined for `dtype`.
inline ReductionKernel FindReductionKernel(Reducer reducer, DType dtype) {
  return kFloating.contains(dtype) ? FloatingReductionKernel(reducer, dtype)
                                   : PlainReductionKernel(reducer, dtype);
}

}  // namespace rillflow
