#include "tensorflow/core/kernels/cpu/gemm/by_tiles.h"

#include <algorithm>

namespace rillflow::gemm {
namespace {

constexpr int64_t kFirstLevelBytes = 32 << 10;
// Half of the smallest second-level cache in common use.
constexpr int64_t kBlockBytes = 256 << 10;
constexpr int64_t kMostKeptBytes = 4 << 20;
constexpr int64_t kMostDepth = 1024;
// Packing A is repaid over a block's columns, so such blocks are shallower and wider.
constexpr int64_t kMostStridedDepth = 320;
// Rows further apart than this defeat the prefetchers and crowd into few cache sets.
constexpr int64_t kNearBytes = 256;

template <typename T>
int64_t BlockDepth(const Product<T>& product, int64_t depth) {
  const int64_t most = product.a.depth.step() == 1 ? kMostDepth : kMostStridedDepth;
  return depth <= most ? depth : RoundUp(DivideUp(depth, DivideUp(depth, most)), 16);
}

template <typename T>
bool ReadsRightInPlace(const SimdKernels<T>& kernels, const Product<T>& product,
                       const Region& region, int64_t block_depth) {
  const RightMatrix<T>& b = product.b;
  if (b.column_stride != 1 || !b.depth.is_linear()) return false;
  if (region.columns.size() & (kernels.lanes - 1)) return false;
  if (b.depth.step() <= kernels.panel_width) return true;
  const int64_t row_bytes = b.depth.step() * sizeof(T);
  return product.a.rows.size() <= kBandRows &&
         (row_bytes * block_depth <= kFirstLevelBytes || row_bytes <= kNearBytes);
}

template <typename T>
bool GainsFromPackingLeft(const SimdKernels<T>& kernels, const LeftMatrix<T>& a, int64_t depth,
                          int64_t columns) {
  if (a.rows.step() != 1 || a.depth.step() == 1) return false;
  const int64_t step_bytes = a.depth.step() * sizeof(T);
  const bool is_far = step_bytes > 2 * kNearBytes && step_bytes * depth > kFirstLevelBytes;
  return columns >= (is_far ? 2 : 8) * kernels.panel_width;
}

template <typename T>
Lookahead BlockOfMatrix(const T* data, Range rows, int64_t row_step, Range columns,
                        int64_t column_step) {
  const T* corner = data + rows.begin * row_step + columns.begin * column_step;
  if (column_step == 1) return {corner, rows.size(), row_step, columns.size()};
  return row_step == 1 ? Lookahead(corner, columns.size(), column_step, rows.size()) : Lookahead();
}

template <typename T>
Lookahead BandOfLeft(const LeftMatrix<T>& a, int64_t row, Range depth) {
  if (!a.rows.is_linear() || !a.depth.is_linear()) return {};
  return BlockOfMatrix(a.data, {row, row + kBandRows}, a.rows.step(), depth, a.depth.step());
}

// The block that this thread most likely reads after the one at `depth`.
template <typename T>
Lookahead NextOfRight(const Product<T>& product, const Region& region, Range depth, int64_t width) {
  const RightMatrix<T>& b = product.b;
  Range columns = region.columns;
  const bool is_last = depth.end == region.depth.end;
  if (is_last) columns = {columns.end, std::min(columns.end + columns.size(), b.columns)};
  if (columns.size() == 0) return {};
  const int64_t begin = is_last ? region.depth.begin : depth.end;
  depth = {begin, std::min(begin + depth.size(), region.depth.end)};
  if (product.packed_b) {
    const int64_t whole = b.depth.size();
    return {product.packed_b->panels() + columns.begin * whole + depth.begin * width,
            DivideUp(columns.size(), width), whole * width, depth.size() * width};
  }
  if (!b.depth.is_linear()) return {};
  return BlockOfMatrix(b.data, depth, b.depth.step(), columns, b.column_stride);
}

}  // namespace

template <typename T>
int64_t WidestBlock(const SimdKernels<T>& kernels, const Product<T>& product, int64_t depth) {
  // Narrower blocks survive better in a shared cache, but would have A packed more often.
  const int64_t bytes = product.a.depth.step() == 1 ? kBlockBytes / 2 : kBlockBytes;
  return RoundUp(std::max<int64_t>(bytes / sizeof(T) / BlockDepth(product, depth), 48),
                 kernels.panel_width);
}

template <typename T>
void TileMultiplier<T>::Compute(const Product<T>& product, const Region& region, bool revisits) {
  const RightMatrix<T>& b = product.b;
  const Range columns = region.columns;
  const int64_t block_depth = BlockDepth(product, region.depth.size());
  const int64_t width = kernels_.panel_width, padded = RoundUp(columns.size(), width);
  const bool packs =
      !product.packed_b && !ReadsRightInPlace(kernels_, product, region, block_depth);
  const bool is_kept = kept_column_ == columns.begin && kept_depth_ == region.depth.begin;
  const bool keeps =
      is_kept || (revisits && padded * region.depth.size() * sizeof(T) <= kMostKeptBytes);
  T* const copy =
      packs ? right_.Reserve(padded * (keeps ? region.depth.size() : block_depth)) : nullptr;
  kept_column_ = keeps ? columns.begin : -1, kept_depth_ = region.depth.begin;

  for (int64_t k = region.depth.begin; k < region.depth.end; k += block_depth) {
    const Range depth = {k, std::min(k + block_depth, region.depth.end)};
    Panels<T> panels;
    if (product.packed_b) {
      const int64_t whole = b.depth.size();
      panels = {product.packed_b->panels() + columns.begin * whole + k * width, whole * width,
                width};
    } else if (packs) {
      T* const block = keeps ? copy + (k - region.depth.begin) * padded : copy;
      if (!is_kept) PackPanels(kernels_, b, depth, columns, block);
      panels = {block, depth.size() * width, width};
    } else {
      panels = {b.data + k * b.depth.step() + columns.begin, width, b.depth.step()};
    }
    MultiplyBlock(product, region, depth, panels,
                  is_kept ? Lookahead() : NextOfRight(product, region, depth, width));
  }
}

template <typename T>
void TileMultiplier<T>::MultiplyBlock(const Product<T>& product, const Region& region, Range depth,
                                      const Panels<T>& b, Lookahead next_block) {
  const LeftMatrix<T>& a = product.a;
  const Range columns = region.columns;
  Run runs[kMostDepth];
  int64_t a_offsets[kBandRows], c_offsets[kBandRows];
  const LeftBlock<T> in_place = {a.data, a_offsets, runs,
                                 a.depth.ListRuns(depth.begin, depth.size(), runs), a.depth.step()};
  // The odd cache line keeps the tiles in different sets.
  const int64_t tile_stride = kTileRows * depth.size() + kAlignment / sizeof(T);
  T* const tiles = GainsFromPackingLeft(kernels_, a, depth.size(), columns.size())
                       ? left_.Reserve(kBandRows / kTileRows * tile_stride)
                       : nullptr;
  OutputBlock<T> c = {product.c.data + columns.begin, c_offsets, 0, columns.size(), {}};
  if (depth.end == region.depth.end) c.epilogue = product.epilogue.At(columns.begin, columns.begin);
  c.epilogue.accumulate = product.epilogue.accumulate || depth.begin > region.depth.begin;

  for (int64_t row = region.rows.begin; row < region.rows.end; row += c.rows) {
    // A last band of a few rows would be one short tile, which cannot hide the latency of its sums.
    const int64_t left = region.rows.end - row;
    c.rows = left <= kBandRows              ? left
             : left < kBandRows + kTileRows ? kBandRows - kTileRows
                                            : kBandRows;
    ListOffsets(product.c.rows, {row, row + c.rows}, c_offsets);
    ListOffsets(a.rows, {row, row + c.rows}, a_offsets);
    // It takes a band to fetch a block of B, and the last two bands do that.
    const bool is_late = left <= 2 * kBandRows;
    Lookahead next_band = is_late ? Lookahead() : BandOfLeft(a, row + c.rows, depth);
    Lookahead& ahead = is_late ? next_block : next_band;
    if (tiles) {
      kernels_.pack_left(in_place, c.rows, tiles, tile_stride);
      for (int i = 0; i < c.rows; ++i) a_offsets[i] = i / kTileRows * tile_stride + i % kTileRows;
      const Run whole = {0, depth.size()};
      kernels_.multiply({tiles, a_offsets, &whole, 1, kTileRows}, b, c, ahead);
    } else {
      kernels_.multiply(in_place, b, c, ahead);
    }
    Activate(c);
  }
}

template int64_t WidestBlock(const SimdKernels<float>&, const Product<float>&, int64_t);
template int64_t WidestBlock(const SimdKernels<double>&, const Product<double>&, int64_t);
template class TileMultiplier<float>;
template class TileMultiplier<double>;

}  // namespace rillflow::gemm
