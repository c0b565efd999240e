// Samples from a Philox stream. Each takes the words that it takes on the CPU.
#pragma once

#include "tensorflow/core/kernels/cuda/one_lane.h"

namespace rillflow::cuda {

struct Block {
  uint64_t Joined(int i) const { return words[2 * i] | uint64_t{words[2 * i + 1]} << 32; }
  uint32_t words[4];
};

// Philox 4x32-10 of the 128-bit counter plus `skipped`.
inline Block PhiloxBlock(uint64_t key, uint64_t low, uint64_t high, uint64_t skipped) {
  low += skipped;
  high += low < skipped;
  Block x{{uint32_t(low), uint32_t(low >> 32), uint32_t(high), uint32_t(high >> 32)}};
#pragma unroll
  for (uint32_t round = 0; round < 10; ++round) {
    const uint64_t first = x.words[0] * uint64_t{0xD2511F53};
    const uint64_t second = x.words[2] * uint64_t{0xCD9E8D57};
    x = {{uint32_t(second >> 32) ^ x.words[1] ^ (uint32_t(key) + round * 0x9E3779B9),
          uint32_t(second),
          uint32_t(first >> 32) ^ x.words[3] ^ (uint32_t(key >> 32) + round * 0xBB67AE85),
          uint32_t(first)}};
  }
  return x;
}

// Sample i of a block, from [0, 1). A half takes as many low bits as its fraction holds.
template <typename T>
Widened<T> Uniform(const Block& block, int i) {
  if constexpr (kIsSame<T, double>) {
    const uint64_t top = 0x3ff00000 | (block.words[2 * i] & 0xfffff);
    return BitCast<double>(top << 32 | block.words[2 * i + 1]) - 1;
  } else {
    constexpr int kShift = kIsSame<T, Float16> ? 13 : kIsSame<T, BFloat16> ? 16 : 0;
    return BitCast<float>(0x3f800000 | (block.words[i] << kShift & 0x7fffff)) - 1;
  }
}

// The Box-Muller transform, of which samples 2k and 2k + 1 are a pair.
template <typename W>
W Normal(const Block& block, int i) {
  const W radius = hn::Sqrt(-2 * Log(AtLeast(Uniform<W>(block, i & ~1), W(1e-7))));
  const W angle = 2 * 3.141592653589793 * Uniform<W>(block, i | 1);
  return (i & 1 ? Cos(angle) : Sin(angle)) * radius;
}

template <typename T, Distribution kDistribution>
void Sample(const RandomArguments& a) {
  constexpr int kPerBlock = sizeof(T) == 8 ? 2 : 4;
  const auto block_at = [&](uint64_t number) {
    return PhiloxBlock(*a.key, a.counter[0], a.counter[1], number);
  };
  for (int64_t group = FirstItem(); group * kPerBlock < a.size; group += ItemStep()) {
    const auto put = [&](int i, auto sample) {
      const int64_t item = group * kPerBlock + i;
      if (i < kPerBlock && item < a.size) static_cast<T*>(a.output)[item] = Convert<T>(sample);
    };
    if constexpr (kDistribution == Distribution::kTruncatedNormal) {
      // A group has a stretch of the stream to itself, of 256 words for each sample.
      uint64_t next = group * kPerBlock * 64;
      for (int found = 0; found < kPerBlock;) {
        const Block block = block_at(next++);
#pragma unroll
        for (int i = 0; i < kPerBlock; ++i) {
          const Widened<T> sample = Normal<Widened<T>>(block, i);
          if (hn::Abs(sample) < 2) put(found++, sample);
        }
      }
    } else {
      const Block block = block_at(group);
#pragma unroll
      for (int i = 0; i < kPerBlock; ++i) {
        if constexpr (kDistribution == Distribution::kUniform) {
          put(i, Uniform<T>(block, i));
        } else if constexpr (kDistribution == Distribution::kNormal) {
          put(i, Normal<Widened<T>>(block, i));
        } else {
          const T bits = sizeof(T) == 8 ? block.Joined(i) : block.words[i];
          put(i, a.range ? T(a.lowest + bits % T(a.range)) : bits);
        }
      }
    }
  }
}

// The key and the counter of a stateless op's seed.
template <typename Seed>
void Scramble(const ScrambleArguments& a) {
  if (FirstItem() != 0) return;
  const Seed* const seed = static_cast<const Seed*>(a.seed);
  const Block block = PhiloxBlock(0x02461e293ec8f720, int64_t{seed[0]}, int64_t{seed[1]}, 0);
  *a.key = block.Joined(0);
  a.counter[0] = 0;
  a.counter[1] = block.Joined(1);
}

}  // namespace rillflow::cuda
