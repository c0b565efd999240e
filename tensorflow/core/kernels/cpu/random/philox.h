// Philox 4x32-10, from Salmon et al., "Parallel random numbers: as easy as 1, 2, 3" (2011). It maps
// a key and a counter to a block of four random words, so any part of a stream can be made alone.
#pragma once

#include <array>
#include <cstdint>

namespace rillflow {

// A position in a stream.
struct Philox {
  uint64_t key = 0;
  // The halves of the 128-bit counter.
  uint64_t low = 0;
  uint64_t high = 0;
  // Uses ThreeFry 2x32-20, of the same paper, instead. It reads only the low half.
  bool is_threefry = false;

  Philox Skipped(uint64_t blocks) const {
    return {key, low + blocks, high + (low + blocks < low), is_threefry};
  }

  std::array<uint32_t, 4> Block() const;

  // Writes `count` blocks, the first from here and each of the others `step` blocks further on.
  void Fill(uint64_t step, int64_t count, uint32_t* words) const;
};

// The start of the stream of a stateless op. The seed is scrambled, so that similar seeds give
// unrelated streams.
Philox StreamOfSeed(uint64_t first, uint64_t second);

inline uint64_t JoinWords(const uint32_t* words) { return words[0] | uint64_t{words[1]} << 32; }

}  // namespace rillflow
