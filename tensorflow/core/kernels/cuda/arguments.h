// What the host passes to each kernel. Both compilers read this file.
#pragma once

#include <cstdint>

namespace rillflow::cuda {

// Every kernel has blocks of this many threads, and a grid of one axis that it strides over.
inline constexpr int kThreads = 256;

// Reduces [outer, length, inner] along `length`, in `splits` parts, into [splits, outer, inner].
struct ReduceArguments {
  const void* input;
  void* output;
  int64_t outer, length, inner, splits;
  // What a sum is divided by.
  int64_t divisor;
  // How many threads share one result: a power of two.
  int lanes;
};

// Over the rows of a [rows, classes] matrix. Only cross-entropies have labels and losses.
struct SoftmaxArguments {
  const void* logits;
  const void* labels;
  void* matrix;
  void* losses;
  int64_t rows, classes;
  int lanes;
};

// Each index is `depth` coordinates in an array of these sizes.
struct Coordinates {
  static constexpr int kMostDepth = 8;
  const void* data;
  int64_t sizes[kMostDepth];
  int depth;
};

// output[b, o, i, :] = params[b, o, indices[b, i], :], or zeros for a bad index.
struct GatherArguments {
  const void* params;
  void* output;
  Coordinates indices;
  int64_t batches, outer, limit, count, width;
};

// Puts updates[i, :] into target[indices[i], :], unless the index is bad.
struct ScatterArguments {
  const void* updates;
  void* target;
  // For each row of the target, one more than the last i that goes there.
  unsigned long long* writers;
  Coordinates indices;
  int64_t count, width;
};

struct ReverseSequenceArguments {
  const void* input;
  const void* lengths;
  void* output;
  int64_t size, batch, batch_stride, length, sequence_stride;
};

// From [batches, rows, columns] to [batches, columns, rows].
struct TransposeArguments {
  static constexpr int kTile = 32;
  const void* input;
  void* output;
  int64_t batches, rows, columns;
};

struct PoolAxis {
  int input, output, size, stride, padding;
};

// Images of fewer than 2^30 elements, with the channels last.
struct PoolArguments {
  const void* images;
  const void* gradient;
  void* output;
  int batch, channels;
  PoolAxis axes[3];
};

enum class Distribution { kUniform, kNormal, kTruncatedNormal, kIntegers };

struct RandomArguments {
  const uint64_t* key;
  const uint64_t* counter;
  void* output;
  int64_t size;
  // For integers. A range of zero is all of them.
  uint64_t lowest, range;
};

struct ScrambleArguments {
  const void* seed;
  uint64_t* key;
  uint64_t* counter;
};

}  // namespace rillflow::cuda
