#include <cstdint>
#include <cstring>
#include <iterator>

#include "tensorflow/core/kernels/cpu/movement/plane.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensorflow/core/kernels/cpu/movement/transposed_plane.cc"
#include "hwy/foreach_target.h"
// Must follow foreach_target.h.
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace rillflow::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

#if HWY_TARGET == HWY_SCALAR || HWY_HAVE_SCALABLE || HWY_TARGET_IS_SVE

// These targets' vectors cannot be kept in arrays.
template <typename T>
void TransposeSized(const Plane& plane) {
  CopyPlainPlane(plane);
}

#else

// Transposes a square in each 16-byte half of a vector. Loading the halves from different source
// rows spares the slow shuffles that cross them.
template <typename T, typename Tag>
HWY_INLINE void TransposeSquares(Tag tag, const char* from, int64_t from_column, char* to,
                                 int64_t to_row) {
  constexpr int kSide = 16 / sizeof(T);
  auto load = [&](int column) HWY_ATTR {
    return hn::LoadU(hn::Full128<T>(), reinterpret_cast<const T*>(from + column * from_column));
  };
  hn::Vec<Tag> lines[kSide], mixed[kSide];
#pragma GCC unroll 16
  for (int i = 0; i < kSide; ++i) {
    if constexpr (hn::MaxLanes(Tag()) == kSide) {
      lines[i] = load(i);
    } else {
      lines[i] = hn::Combine(tag, load(i + kSide), load(i));
    }
  }
#pragma GCC unroll 4
  for (int done = 1; done < kSide; done *= 2) {
#pragma GCC unroll 8
    for (int i = 0; i < kSide / 2; ++i) {
      mixed[2 * i] = hn::InterleaveLower(tag, lines[i], lines[i + kSide / 2]);
      mixed[2 * i + 1] = hn::InterleaveUpper(tag, lines[i], lines[i + kSide / 2]);
    }
#pragma GCC unroll 16
    for (int i = 0; i < kSide; ++i) lines[i] = mixed[i];
  }
#pragma GCC unroll 16
  for (int i = 0; i < kSide; ++i) hn::StoreU(lines[i], tag, reinterpret_cast<T*>(to + i * to_row));
}

template <typename T>
void TransposeSized(const Plane plane) {
  const hn::CappedTag<T, 32 / sizeof(T)> tag;
  constexpr int64_t kRows = 16 / sizeof(T), kColumns = hn::MaxLanes(decltype(tag)());
  if (plane.rows < kRows || plane.columns < kColumns) return CopyPlainPlane(plane);
  // The last step along each side moves back to overlap the one before, in place of a remainder.
  for (int64_t i = 0; i < plane.rows; i += kRows) {
    const int64_t row = HWY_MIN(i, plane.rows - kRows);
    for (int64_t j = 0; j < plane.columns; j += kColumns) {
      const int64_t column = HWY_MIN(j, plane.columns - kColumns);
      TransposeSquares<T>(tag, plane.from + row * sizeof(T) + column * plane.from_column,
                          plane.from_column, plane.to + row * plane.to_row + column * sizeof(T),
                          plane.to_row);
    }
  }
}

#endif

void TransposePlane(const Plane& plane) {
  switch (plane.element_bytes) {
    case 1:
      return TransposeSized<uint8_t>(plane);
    case 2:
      return TransposeSized<uint16_t>(plane);
    case 4:
      return TransposeSized<uint32_t>(plane);
    default:
      return TransposeSized<uint64_t>(plane);
  }
}

}  // namespace
}  // namespace rillflow::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rillflow {

HWY_EXPORT(TransposePlane);

void CopyTransposedPlane(const Plane& plane) {
  // Source lines a large power of two apart share a cache set, and would evict each other before
  // they were used up. Such a plane is first copied whole into a compact one.
  constexpr int64_t kConflictingDistance = 1024, kCacheWays = 8;
  alignas(64) char compact[20 << 10];
  const int64_t run = plane.rows * plane.element_bytes;
  Plane staged = plane;
  if (plane.from_column % kConflictingDistance == 0 && plane.columns > kCacheWays &&
      plane.columns * run <= std::ssize(compact)) {
    for (int64_t i = 0; i < plane.columns; ++i) {
      std::memcpy(compact + i * run, plane.from + i * plane.from_column, run);
    }
    staged.from = compact;
    staged.from_column = run;
  }
  HWY_DYNAMIC_DISPATCH(TransposePlane)(staged);
}

}  // namespace rillflow
#endif
