// How a fused program reads and writes: a few neighbouring elements for each thread.
#pragma once

#include "tensorflow/core/kernels/cuda/elements.h"

namespace rillflow::cuda {

// Addresses, sizes, strides and scalars, in an order that the program's generator chooses.
template <int kCount>
struct Words {
  int64_t words[kCount];
};

template <typename T, int kLanes>
struct alignas(sizeof(T) * kLanes < 16 ? sizeof(T) * kLanes : 16) Pack {
  T lanes[kLanes];

  static Pack Repeat(T value) {
    Pack pack;
#pragma unroll
    for (int i = 0; i < kLanes; ++i) pack.lanes[i] = value;
    return pack;
  }

  template <typename Index>
  static Pack Count(Index first, Index step) {
    Pack pack;
#pragma unroll
    for (int i = 0; i < kLanes; ++i) pack.lanes[i] = first + i * step;
    return pack;
  }

  static Pack Load(const T* from) { return *reinterpret_cast<const Pack*>(from); }
  void Store(T* to) const { *reinterpret_cast<Pack*>(to) = *this; }

  template <typename Index>
  static Pack Load(const T* from, Index step) {
    Pack pack;
#pragma unroll
    for (int i = 0; i < kLanes; ++i) pack.lanes[i] = from[i * step];
    return pack;
  }

  template <typename Index>
  void Store(T* to, Index step) const {
#pragma unroll
    for (int i = 0; i < kLanes; ++i) to[i * step] = lanes[i];
  }
};

}  // namespace rillflow::cuda
