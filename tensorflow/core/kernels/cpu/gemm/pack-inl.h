// Copying a block of a matrix into panels, which is where transposes are absorbed.
#if defined(RILLFLOW_GEMM_PACK_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef RILLFLOW_GEMM_PACK_INL_H_
#undef RILLFLOW_GEMM_PACK_INL_H_
#else
#define RILLFLOW_GEMM_PACK_INL_H_
#endif

#include "hwy/highway.h"
#include "tensorflow/core/kernels/cpu/gemm/tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rillflow::gemm::HWY_NAMESPACE {

// The side of the square that one 128-bit block of each of several vectors can transpose.
template <typename T>
inline constexpr int64_t kSquare = 16 / sizeof(T);

// Loads each 128-bit block of a vector `stride` elements after the one before.
template <typename D, typename T = hn::TFromD<D>>
HWY_INLINE hn::Vec<D> LoadBlocks(D d, const T* from, int64_t stride) {
  constexpr int64_t kBlocks = hn::MaxLanes(D()) / kSquare<T>;
  if constexpr (kBlocks == 1) {
    return hn::LoadU(d, from);
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, LoadBlocks(half, from + kBlocks / 2 * stride, stride),
                       LoadBlocks(half, from, stride));
  }
}

// Writes kSquare rows of a panel, one vector wide, from columns that lie `stride` apart.
template <typename T>
HWY_INLINE void TransposeSquares(const T* from, int64_t stride, T* to) {
  const hn::ScalableTag<T> d;
  const auto v0 = LoadBlocks(d, from, kSquare<T> * stride);
  const auto v1 = LoadBlocks(d, from + stride, kSquare<T> * stride);
  if constexpr (kSquare<T> == 2) {
    hn::Store(hn::InterleaveLower(d, v0, v1), d, to);
    hn::Store(hn::InterleaveUpper(d, v0, v1), d, to + kPanelWidth<T>);
  } else {
    const auto v2 = LoadBlocks(d, from + 2 * stride, kSquare<T> * stride);
    const auto v3 = LoadBlocks(d, from + 3 * stride, kSquare<T> * stride);
    const auto low02 = hn::InterleaveLower(d, v0, v2), low13 = hn::InterleaveLower(d, v1, v3);
    const auto high02 = hn::InterleaveUpper(d, v0, v2), high13 = hn::InterleaveUpper(d, v1, v3);
    hn::Store(hn::InterleaveLower(d, low02, low13), d, to);
    hn::Store(hn::InterleaveUpper(d, low02, low13), d, to + kPanelWidth<T>);
    hn::Store(hn::InterleaveLower(d, high02, high13), d, to + 2 * kPanelWidth<T>);
    hn::Store(hn::InterleaveUpper(d, high02, high13), d, to + 3 * kPanelWidth<T>);
  }
}

// Where the vector that starts at `column` lies in the first row of the panels.
template <typename T>
HWY_INLINE T* VectorOfColumn(T* panels, int64_t panel_stride, uint64_t column) {
  return panels + column / kPanelWidth<T> * panel_stride + column % kPanelWidth<T>;
}

template <typename T>
void PackRowMajor(const T* from, int64_t stride, int64_t depth, int64_t columns, T* panels,
                  int64_t panel_stride) {
  const hn::ScalableTag<T> d;
  // Several rows at once: reads stay nearly sequential, and each panel gets more than one line.
  constexpr int64_t kBand = 8;
  for (int64_t first = 0; first < depth; first += kBand) {
    const int64_t rows = HWY_MIN(kBand, depth - first);
    for (int64_t j = 0; j < columns; j += kPanelWidth<T>) {
      const T* source = from + first * stride + j;
      T* to = VectorOfColumn(panels, panel_stride, j) + first * kPanelWidth<T>;
      const int64_t width = columns - j;
      for (int64_t k = 0; k < rows; ++k, source += stride, to += kPanelWidth<T>) {
        if (width >= kPanelWidth<T>) {
          // Only into the second-level cache: rows a page apart share one set of the first.
          __builtin_prefetch(source + 3 * kBand * stride, 0, 2);
#pragma GCC unroll 4
          for (int64_t at = 0; at < kPanelWidth<T>; at += kLanes<T>) {
            hn::Store(hn::LoadU(d, source + at), d, to + at);
          }
        } else {
          for (int64_t at = 0; at < width; at += kLanes<T>) {
            hn::Store(hn::LoadN(d, source + at, width - at), d, to + at);
          }
        }
      }
    }
  }
}

template <typename T>
void Pack(const T* from, int64_t depth_stride, int64_t column_stride, int64_t depth,
          int64_t columns, T* panels, int64_t panel_stride) {
  if (column_stride == 1) {
    return PackRowMajor(from, depth_stride, depth, columns, panels, panel_stride);
  }
  const hn::ScalableTag<T> d;
  for (int64_t j = 0; j < columns; j += kLanes<T>) {
    const T* source = from + j * column_stride;
    T* to = VectorOfColumn(panels, panel_stride, j);
    const int64_t width = HWY_MIN(kLanes<T>, columns - j);
    int64_t k = 0;
    if (depth_stride == 1 && width == kLanes<T>) {
      for (; k + kSquare<T> <= depth; k += kSquare<T>) {
        TransposeSquares(source + k, column_stride, to + k * kPanelWidth<T>);
      }
    }
    for (; k < depth; ++k) {
      T* row = to + k * kPanelWidth<T>;
      hn::Store(hn::Zero(d), d, row);
      for (int64_t i = 0; i < width; ++i) row[i] = source[k * depth_stride + i * column_stride];
    }
  }
}

template <typename T>
void PackLeft(const LeftBlock<T>& a, int64_t rows, T* tiles, int64_t tile_stride) {
  constexpr int64_t kBand = 8, kAhead = 2 * kBand;
  bool is_adjacent[kBandRows / kTileRows];
  for (int64_t row = 0; row < rows; row += kTileRows) {
    bool adjacent = row + kTileRows <= rows;
    for (int i = 1; adjacent && i < kTileRows; ++i) {
      adjacent = a.row_offsets[row + i] == a.row_offsets[row] + i;
    }
    is_adjacent[row / kTileRows] = adjacent;
  }
  const int64_t step = a.step;
  for (const Run *run = a.runs, *last = run + a.run_count; run != last; ++run) {
    for (int64_t first = 0; first < run->length; first += kBand) {
      const int64_t count = HWY_MIN(kBand, run->length - first);
      const T* band = a.data + run->offset + first * step;
      for (int64_t row = 0, tile = 0; row < rows; row += kTileRows, ++tile) {
        T* to = tiles + tile * tile_stride;
        const T* from = band + a.row_offsets[row];
        if (is_adjacent[tile]) {
          for (int64_t k = 0; k < count; ++k, from += step, to += kTileRows) {
            __builtin_prefetch(from + kAhead * step, 0, 2);
            hwy::CopyBytes<kTileRows * sizeof(T)>(from, to);
          }
          continue;
        }
        for (int64_t i = 0; i < HWY_MIN(kTileRows, rows - row); ++i) {
          from = band + a.row_offsets[row + i];
          for (int64_t k = 0; k < count; ++k) to[k * kTileRows + i] = from[k * step];
        }
      }
      tiles += count * kTileRows;
    }
  }
}

}  // namespace rillflow::gemm::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
