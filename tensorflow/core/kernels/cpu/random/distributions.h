// Samples from a Philox stream. Which words make which sample is fixed, so the results are the same
// on any number of threads, and equal to TensorFlow's.
#pragma once

#include <cstdint>

#include "tensorflow/core/framework/tensor.h"
#include "tensorflow/core/kernels/cpu/random/philox.h"

namespace rillflow {

// How far a stream is advanced for each sample. It leaves room for any number of rejections.
inline constexpr uint64_t kBlocksPerSample = 256;

// These fill a floating tensor: from [0, 1), from the standard normal distribution, and from its
// part within two standard deviations.
void FillUniform(const Philox& stream, const Tensor& output);
void FillNormal(const Philox& stream, const Tensor& output);
void FillTruncatedNormal(const Philox& stream, const Tensor& output);

// These fill a tensor of 32-bit or 64-bit integers: with any values, and from [low, high), whose
// ends are scalars of the same dtype.
void FillBits(const Philox& stream, const Tensor& output);
void FillIntegers(const Philox& stream, const Tensor& low, const Tensor& high,
                  const Tensor& output);

// A random order of [0, count), as int64. It takes count - 1 words, which is ShuffleBlocks(count).
Tensor Permutation(const Philox& stream, int64_t count);
inline uint64_t ShuffleBlocks(int64_t count) { return (count + 2) / 4; }

// Draws each row of `output`, an int32 or int64 matrix, from the classes in that row of `logits`.
// NaN and -inf are never drawn. A row that has nothing else gives the number of classes.
void FillCategorical(const Philox& stream, const Tensor& logits, const Tensor& output);

}  // namespace rillflow
