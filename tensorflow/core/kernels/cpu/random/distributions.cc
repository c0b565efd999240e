#include "tensorflow/core/kernels/cpu/random/distributions.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numbers>
#include <numeric>

#include "tensorflow/core/framework/element_types.h"
#include "tensorflow/core/kernels/cpu/elementwise/cast.h"
#include "tensorflow/core/kernels/cpu/elementwise/formula.h"
#include "tensorflow/core/platform/allocator.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow {
namespace {

// Blocks are made a chunk at a time, which stays in the first-level cache.
constexpr int64_t kChunk = 256;

template <typename T>
constexpr int kWords = sizeof(T) / sizeof(uint32_t);
template <typename T>
constexpr int kPerBlock = 4 / kWords<T>;

// Random fraction bits under the exponent of 1 make a number in [1, 2).
template <typename T>
T Uniform(const uint32_t* words) {
  if constexpr (std::is_same_v<T, float>) {
    return std::bit_cast<float>(0x3f800000 | (words[0] & 0x7fffff)) - 1;
  } else {
    return std::bit_cast<double>(uint64_t{0x3ff00000 | (words[0] & 0xfffff)} << 32 | words[1]) - 1;
  }
}

// The Box-Muller transform. It calls the C library, as TensorFlow does, since a vector logarithm or
// sine would change the last bit of some samples.
template <typename T>
void NormalPair(const uint32_t* words, T* pair) {
  const T radius = std::sqrt(-2 * std::log(std::max(Uniform<T>(words), static_cast<T>(1e-7))));
  const T angle = 2 * std::numbers::pi * Uniform<T>(words + kWords<T>);
  const T sine = std::sin(angle), cosine = std::cos(angle);
  pair[0] = sine * radius;
  pair[1] = cosine * radius;
}

// Calls make(first, count, words, samples) for chunks of the stream, on the thread pool. It turns
// `count` blocks, from number `first` on, into kPerBlock<T> samples each, where T is the output's
// type, or float for a half type. The blocks lie `step` apart.
using MakeSamples = FunctionRef<void(int64_t, int64_t, const uint32_t*, void*)>;
void FillByChunks(const Philox& stream, uint64_t step, int64_t cost, const Tensor& output,
                  MakeSamples make) {
  const int64_t element_size = DTypeSize(output.dtype()), per_block = element_size == 8 ? 2 : 4;
  const int64_t blocks = (output.size() + per_block - 1) / per_block;
  ParallelFor(blocks, GrainForCost(cost * kChunk) * kChunk, [&](int64_t begin, int64_t end) {
    alignas(kAlignment) uint32_t words[4 * kChunk];
    alignas(kAlignment) char samples[sizeof(words)];
    for (int64_t first = begin; first < end; first += kChunk) {
      const int64_t count = std::min(kChunk, end - first);
      const int64_t size = std::min(count * per_block, output.size() - first * per_block);
      char* destination = output.mutable_data<char>() + first * per_block * element_size;
      const bool direct = size * element_size == count * 4 * sizeof(uint32_t);
      stream.Skipped(first * step).Fill(step, count, words);
      make(first, count, words, direct ? destination : samples);
      if (kHalves.contains(output.dtype())) {
        CastElements(DType::kFloat32, samples, output.dtype(), destination, size);
      } else if (!direct) {
        std::memcpy(destination, samples, size * element_size);
      }
    }
  });
}

// Makes each T from its own words.
template <typename T, typename F>
void FillEach(const Philox& stream, const Tensor& output, F sample) {
  FillByChunks(stream, 1, 16, output, [&](int64_t, int64_t count, const uint32_t* words, void* to) {
    T* __restrict samples = static_cast<T*>(to);
    for (int64_t i = 0; i < count * kPerBlock<T>; ++i) samples[i] = sample(words + i * kWords<T>);
  });
}

template <typename T>
void FillNormalAs(const Philox& stream, const Tensor& output) {
  FillByChunks(stream, 1, 128, output, [](int64_t, int64_t count, const uint32_t* words, void* to) {
    for (int64_t i = 0; i < count * kPerBlock<T>; i += 2) {
      NormalPair(words + i * kWords<T>, static_cast<T*>(to) + i);
    }
  });
}

// Each group of kPerBlock<T> samples has a stretch of the stream to itself, and takes the first
// normal numbers there that are small enough.
template <typename T>
void FillTruncatedNormalAs(const Philox& stream, const Tensor& output) {
  constexpr uint64_t kStep = kPerBlock<T> * kBlocksPerSample / 4;
  const auto make = [&](int64_t first, int64_t count, const uint32_t* words, void* to) {
    for (int64_t group = 0; group < count; ++group) {
      std::array<uint32_t, 4> block;
      std::copy_n(words + 4 * group, 4, block.begin());
      T accepted[kPerBlock<T> + 1];
      for (int found = 0, used = 0; found < kPerBlock<T>; used += 2 * kWords<T>) {
        if (used > 0 && used % 4 == 0) {
          block = stream.Skipped((first + group) * kStep + used / 4).Block();
        }
        T pair[2];
        NormalPair(&block[used % 4], pair);
        for (T x : pair) {
          accepted[found] = x;
          found += std::abs(x) < 2;
        }
      }
      std::copy_n(accepted, kPerBlock<T>, static_cast<T*>(to) + group * kPerBlock<T>);
    }
  };
  FillByChunks(stream, kStep, 128, output, make);
}

// Replaces logits by the running sums of their weights.
void AccumulateWeights(double* row, int64_t classes) {
  double highest = -INFINITY, total = 0;
  for (int64_t c = 0; c < classes; ++c) highest = row[c] > highest ? row[c] : highest;
  for (int64_t c = 0; c < classes; ++c) {
    row[c] = !(row[c] > -INFINITY) ? -INFINITY : row[c] == highest ? 0 : row[c] - highest;
  }
  const void* exponents = row;
  FormulaLoop(Formula::kExp, DType::kFloat64)(&exponents, row, classes, 0);
  for (int64_t c = 0; c < classes; ++c) row[c] = total += row[c];
}

}  // namespace

void FillUniform(const Philox& stream, const Tensor& output) {
  if (output.dtype() == DType::kFloat64) {
    FillEach<double>(stream, output, [](const uint32_t* words) { return Uniform<double>(words); });
    return;
  }
  // A narrower type takes as many of the word's low bits as its fraction holds.
  const DType dtype = output.dtype();
  const int shift = dtype == DType::kFloat16 ? 13 : dtype == DType::kBFloat16 ? 16 : 0;
  FillEach<float>(stream, output, [shift](const uint32_t* words) {
    const uint32_t word = *words << shift;
    return Uniform<float>(&word);
  });
}

void FillNormal(const Philox& stream, const Tensor& output) {
  (output.dtype() == DType::kFloat64 ? FillNormalAs<double> : FillNormalAs<float>)(stream, output);
}

void FillTruncatedNormal(const Philox& stream, const Tensor& output) {
  const bool wide = output.dtype() == DType::kFloat64;
  (wide ? FillTruncatedNormalAs<double> : FillTruncatedNormalAs<float>)(stream, output);
}

void FillBits(const Philox& stream, const Tensor& output) {
  FillByChunks(stream, 1, 16, output, [](int64_t, int64_t count, const uint32_t* words, void* to) {
    std::memcpy(to, words, count * 4 * sizeof(uint32_t));
  });
}

void FillIntegers(const Philox& stream, const Tensor& low, const Tensor& high,
                  const Tensor& output) {
  if (output.size() == 0) return;
  VisitDType<kIndices | DType::kUInt32 | DType::kUInt64>(output.dtype(), [&]<typename T>() {
    using Unsigned = std::make_unsigned_t<T>;
    const T lowest = *low.data<T>(), limit = *high.data<T>();
    RF_REQUIRE(lowest < limit, "minval must be less than maxval, but they are ", lowest, " and ",
               limit);
    const Unsigned start = lowest, range = static_cast<Unsigned>(limit) - start;
    FillEach<Unsigned>(stream, output, [=](const uint32_t* words) {
      return start + static_cast<Unsigned>(kWords<T> == 1 ? *words : JoinWords(words)) % range;
    });
  });
}

Tensor Permutation(const Philox& stream, int64_t count) {
  RF_REQUIRE(count <= UINT32_MAX, "at most ", UINT32_MAX, " rows can be shuffled, but there are ",
             count);
  const Tensor result(DType::kInt64, {count});
  int64_t* order = result.mutable_data<int64_t>();
  std::iota(order, order + count, int64_t{0});
  uint32_t words[4 * kChunk];
  for (int64_t i = 0; i + 1 < count; ++i) {
    if (i % (4 * kChunk) == 0) {
      stream.Skipped(i / 4).Fill(1, std::min<int64_t>(kChunk, ShuffleBlocks(count - i)), words);
    }
    std::swap(order[i], order[i + words[i % (4 * kChunk)] % static_cast<uint32_t>(count - i)]);
  }
  return result;
}

void FillCategorical(const Philox& stream, const Tensor& logits, const Tensor& output) {
  if (output.size() == 0) return;
  const int64_t classes = logits.dim(1), samples = output.dim(1);
  const Tensor uniforms(DType::kFloat64, output.shape());
  FillUniform(stream, uniforms);
  const int64_t row_bytes = classes * DTypeSize(logits.dtype());
  ParallelFor(
      output.dim(0), GrainForCost(32 * (classes + samples)), [&](int64_t begin, int64_t end) {
        const Scratch<double> storage(classes);
        double* sums = storage.data();
        for (int64_t r = begin; r < end; ++r) {
          CastElements(logits.dtype(), logits.data<char>() + r * row_bytes, DType::kFloat64, sums,
                       classes);
          AccumulateWeights(sums, classes);
          VisitDType<kIndices>(output.dtype(), [&]<typename T>() {
            for (int64_t i = r * samples; i < (r + 1) * samples; ++i) {
              const double point = uniforms.data<double>()[i] * sums[classes - 1];
              output.mutable_data<T>()[i] = std::upper_bound(sums, sums + classes, point) - sums;
            }
          });
        }
      });
}

}  // namespace rillflow
