// Cache blocking. A block of B stays in the second-level cache while the rows of A pass over it,
// so a thread packs only what it uses itself and never waits for another.
#include <algorithm>
#include <optional>

#include "tensorflow/core/kernels/cpu/gemm/region.h"

namespace rillflow::gemm {
namespace {

constexpr int64_t kFirstLevelBytes = 32 << 10;
// Half of the smallest second-level cache in common use.
constexpr int64_t kBlockBytes = 256 << 10;
constexpr int64_t kMostDepth = 1024;
// A column of A takes a cache line for each step of depth, so its blocks are shallower.
constexpr int64_t kMostStridedDepth = 320;
// Rows further apart than this defeat the prefetchers and crowd into few cache sets.
constexpr int64_t kNearBytes = 256;

template <typename T>
class TileMultiplier {
 public:
  TileMultiplier(const SimdKernels<T>& kernels, const Product<T>& product, const Region& region)
      : kernels_(kernels), product_(product), region_(region) {
    const int64_t depth = region.depth.size();
    const int64_t most_depth = product.a.depth.step() == 1 ? kMostDepth : kMostStridedDepth;
    block_depth_ =
        depth <= most_depth ? depth : RoundUp(CeilDivide(depth, CeilDivide(depth, most_depth)), 16);
    block_columns_ = RoundUp(region.columns.size(), kernels.panel_width);
    if (const int64_t bytes = block_columns_ * block_depth_ * kSize; bytes > kBlockBytes) {
      block_columns_ =
          RoundUp(CeilDivide(block_columns_, CeilDivide(bytes, kBlockBytes)), kernels.panel_width);
    }
    if (!product.packed_b && !ReadsRightInPlace()) b_panels_.emplace(block_depth_ * block_columns_);
    if (GainsFromPackingLeft()) {
      a_panels_.emplace(block_depth_ * RoundUp(kBandRows, kernels.panel_width));
    }
  }

  void Compute() {
    for (int64_t j = region_.columns.begin; j < region_.columns.end; j += block_columns_) {
      for (int64_t k = region_.depth.begin; k < region_.depth.end; k += block_depth_) {
        MultiplyBlock({k, std::min(k + block_depth_, region_.depth.end)},
                      {j, std::min(j + block_columns_, region_.columns.end)});
      }
    }
  }

 private:
  static constexpr int64_t kSize = sizeof(T);

  bool ReadsRightInPlace() const {
    const RightMatrix<T>& b = product_.b;
    if (b.column_stride != 1 || !b.depth.is_linear()) return false;
    if (region_.columns.size() & (kernels_.lanes - 1)) return false;
    const int64_t row_bytes = b.depth.step() * kSize;
    return row_bytes * block_depth_ <= kFirstLevelBytes ||
           (row_bytes <= kNearBytes && region_.rows.size() <= 2 * kBandRows);
  }

  bool GainsFromPackingLeft() const {
    const int64_t step_bytes = product_.a.depth.step() * kSize;
    return product_.a.rows.step() == 1 && step_bytes > 2 * kNearBytes &&
           step_bytes * block_depth_ > kFirstLevelBytes &&
           block_columns_ >= 4 * kernels_.panel_width;
  }

  Panels<T> PrepareRight(Range depth, Range columns) {
    const RightMatrix<T>& b = product_.b;
    const int64_t width = kernels_.panel_width;
    if (product_.packed_b) {
      const int64_t whole = b.depth.size();
      return {product_.packed_b->panels() + columns.begin * whole + depth.begin * width,
              whole * width, width};
    }
    if (!b_panels_) {
      return {b.data + depth.begin * b.depth.step() + columns.begin, width, b.depth.step()};
    }
    PackPanels(kernels_, b, depth, columns, b_panels_->data());
    return {b_panels_->data(), depth.size() * width, width};
  }

  // Adjacent rows of A are the columns of its transpose, so they pack as those of B do.
  void PackLeft(Range depth, int64_t rows, int64_t* row_offsets) {
    const RightMatrix<T> transposed = {product_.a.data + row_offsets[0], product_.a.depth, rows, 1};
    PackPanels(kernels_, transposed, depth, {0, rows}, a_panels_->data());
    const int64_t within_panel = kernels_.panel_width - 1;
    for (int64_t i = 0; i < rows; ++i) {
      row_offsets[i] = (i & ~within_panel) * depth.size() + (i & within_panel);
    }
  }

  void MultiplyBlock(Range depth, Range columns) {
    const LeftMatrix<T>& a = product_.a;
    const Panels<T> b = PrepareRight(depth, columns);
    Run runs[kMostDepth];
    const Run packed_run = {0, depth.size()};
    int64_t a_offsets[kBandRows], c_offsets[kBandRows];
    const LeftBlock<T> in_place = {
        a.data, a_offsets, runs, a.depth.ListRuns(depth.begin, depth.size(), runs), a.depth.step()};
    OutputBlock<T> c = {product_.c.data + columns.begin, c_offsets, 0, columns.size(), {}};
    if (depth.end == region_.depth.end) {
      c.epilogue = product_.epilogue.At(columns.begin, columns.begin);
    }
    c.epilogue.accumulate = product_.epilogue.accumulate || depth.begin > region_.depth.begin;

    for (int64_t row = region_.rows.begin; row < region_.rows.end; row += kBandRows) {
      const Range band = {row, std::min(row + kBandRows, region_.rows.end)};
      c.rows = band.size();
      ListOffsets(product_.c.rows, band, c_offsets);
      if (ListOffsets(a.rows, band, a_offsets) && a_panels_) {
        PackLeft(depth, c.rows, a_offsets);
        kernels_.multiply({a_panels_->data(), a_offsets, &packed_run, 1, kernels_.panel_width}, b,
                          c);
      } else {
        kernels_.multiply(in_place, b, c);
      }
      Activate(c);
    }
  }

  const SimdKernels<T>& kernels_;
  const Product<T>& product_;
  const Region& region_;
  int64_t block_depth_;
  int64_t block_columns_;
  std::optional<Scratch<T>> a_panels_;
  std::optional<Scratch<T>> b_panels_;
};

}  // namespace

template <typename T>
void MultiplyByTiles(const SimdKernels<T>& kernels, const Product<T>& product,
                     const Region& region) {
  TileMultiplier<T>(kernels, product, region).Compute();
}

template void MultiplyByTiles(const SimdKernels<float>&, const Product<float>&, const Region&);
template void MultiplyByTiles(const SimdKernels<double>&, const Product<double>&, const Region&);

}  // namespace rillflow::gemm
