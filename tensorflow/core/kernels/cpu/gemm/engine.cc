// Dividing products among threads.
#include "tensorflow/core/kernels/cpu/gemm/engine.h"

#include <algorithm>
#include <bit>
#include <optional>

#include "tensorflow/core/kernels/cpu/gemm/by_tiles.h"
#include "tensorflow/core/kernels/cpu/gemm/shares.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow::gemm {
namespace {

// In multiply-adds: about ten microseconds, below which handing work over gains nothing.
constexpr double kSmallestTask = 1 << 19;
// A long sum with few results is cut into slices, which are computed apart and then added.
constexpr int64_t kShallowestSlice = 2048;
constexpr int64_t kMostSlices = 32;
constexpr int64_t kMostPartialSums = 1 << 19;

// A thin product waits for memory, and so costs as much as a thicker one.
template <typename T>
double Cost(const Product<T>& product) {
  return std::max(8.0, static_cast<double>(product.a.rows.size())) *
         std::max(8.0, static_cast<double>(product.b.columns)) *
         std::max(8.0, static_cast<double>(product.a.depth.size()));
}

int64_t CountSlices(int64_t results, int64_t depth) {
  if (depth < 2 * kShallowestSlice) return 1;
  const int64_t most =
      std::min({depth / kShallowestSlice, kMostPartialSums / results, kMostSlices});
  return std::bit_floor<uint64_t>(std::max<int64_t>(most, 1));
}

// Adds the slices' sums in order, and stores the totals.
template <typename T>
void AddSlices(const SimdKernels<T>& kernels, const Product<T>& product, int64_t slices, T* sums) {
  const int64_t rows = product.a.rows.size(), columns = product.b.columns;
  ParallelFor(rows, GrainForCost(slices * columns), [&](int64_t begin, int64_t end) {
    const int64_t first = begin * columns;
    const OutputBlock<T> totals = {sums, &first, 1, (end - begin) * columns, {.accumulate = true}};
    for (int64_t i = 1; i < slices; ++i)
      kernels.store(sums + i * rows * columns + first, 0, totals);
    StoreOutput(kernels, product, {begin, end}, {0, columns}, sums + first, columns);
  });
}

// A product cut along its depth. Unless there is one slice, each has its own dense sums.
template <typename T>
struct Slices {
  Range depth(int64_t slice) const { return Part(whole.a.depth.size(), 16, count, slice); }
  Product<T> product(int64_t slice) const {
    Product<T> part = whole;
    if (count == 1) return part;
    const int64_t rows = whole.a.rows.size(), columns = whole.b.columns;
    part.c = {sums + slice * rows * columns, Nest(rows, columns)};
    part.epilogue = {};
    return part;
  }

  const Product<T>& whole;
  int64_t count;
  T* sums;
};

template <typename T>
void ShareVectors(const SimdKernels<T>& kernels, const Slices<T>& slices, int64_t workers) {
  const int64_t rows = slices.whole.a.rows.size(), columns = slices.whole.b.columns;
  const int64_t longer = std::max(rows, columns), unit = kernels.panel_width;
  const int64_t parts = std::min(DivideUp(workers, slices.count), DivideUp(longer, unit));
  const auto compute = [&](int64_t task) {
    const int64_t slice = task / parts;
    Region region = {{0, rows}, {0, columns}, slices.depth(slice)};
    (rows > columns ? region.rows : region.columns) = Part(longer, unit, parts, task % parts);
    MultiplyByVectors(kernels, slices.product(slice), region);
  };
  if (workers > 1) return ParallelTasks(slices.count * parts, compute);
  for (int64_t slice = 0; slice < slices.count; ++slice) compute(slice);
}

// Each cut between rows reads B again, and each cut between columns reads A again. Cuts between
// rows are preferred, since the ops before and after a product divide their work that way.
int64_t CountRowParts(int64_t rows, int64_t columns, int64_t parts) {
  auto reads = [&](int64_t cuts) { return 1.5 * rows / cuts + 1.0 * columns * cuts / parts; };
  int64_t best = 1;
  for (int64_t cuts = 2; cuts <= std::min(parts, DivideUp(rows, kTileRows)); ++cuts) {
    if (parts % cuts == 0 && reads(cuts) < reads(best)) best = cuts;
  }
  return best;
}

// The work is a list of rows of tiles, by slice, then part of the rows, then block of columns. Each
// worker has an equal stretch of it, and so packs few blocks of B.
template <typename T>
void ShareTiles(const SimdKernels<T>& kernels, const Slices<T>& slices, int64_t workers) {
  const int64_t rows = slices.whole.a.rows.size(), columns = slices.whole.b.columns;
  const int64_t parts = DivideUp(workers, slices.count);
  const int64_t row_parts = CountRowParts(rows, columns, parts), column_parts = parts / row_parts;
  const int64_t widest = WidestBlock(kernels, slices.whole, slices.depth(0).size());
  const int64_t blocks = std::min(DivideUp(columns, widest * column_parts) * column_parts,
                                  DivideUp(columns, kernels.panel_width));
  const int64_t tiles = DivideUp(DivideUp(rows, kTileRows), row_parts);
  const auto compute = [&](TileMultiplier<T>& multiplier, int64_t cell, Range wanted) {
    const int64_t slice = cell / blocks / row_parts;
    const Range part = Part(rows, kTileRows, row_parts, cell / blocks % row_parts);
    const Range chosen = {part.begin + wanted.begin * kTileRows,
                          std::min(part.begin + wanted.end * kTileRows, part.end)};
    if (chosen.size() <= 0) return;
    multiplier.Compute(
        slices.product(slice),
        {chosen, Part(columns, kernels.panel_width, blocks, cell % blocks), slices.depth(slice)},
        /*revisits=*/wanted.size() < tiles);
  };
  const int64_t cells = slices.count * row_parts * blocks;
  if (workers == 1) {
    TileMultiplier<T> multiplier(kernels);
    for (int64_t cell = 0; cell < cells; ++cell) compute(multiplier, cell, {0, tiles});
    return;
  }
  const double tile_cost = Cost(slices.whole) / cells / tiles;
  Shares shares(cells, tiles, workers, std::max(2.0, kSmallestTask / tile_cost));
  ParallelTasks(workers, [&](int64_t worker) {
    TileMultiplier<T> multiplier(kernels);
    shares.Work(worker, [&](int64_t cell, Range wanted) { compute(multiplier, cell, wanted); });
  });
}

template <typename T>
void MultiplyOnThreads(const Product<T>& product, int64_t threads) {
  const int64_t rows = product.a.rows.size(), columns = product.b.columns;
  const int64_t depth = product.a.depth.size();
  if (rows == 0 || columns == 0) return;
  const SimdKernels<T>& kernels =
      product.packed_b ? product.packed_b->kernels() : ChooseSimdKernels<T>();
  if (depth == 0) {
    const Scratch<T> zeros(columns);
    std::fill_n(zeros.data(), columns, T{0});
    return StoreOutput(kernels, product, {0, rows}, {0, columns}, zeros.data(), 0);
  }

  const int64_t count = CountSlices(rows * columns, depth);
  const int64_t workers = std::clamp<double>(Cost(product) / kSmallestTask, 1, threads);
  const bool is_few_vectors = IsFewVectors(product);
  if (count == 1 && workers == 1 && !is_few_vectors &&
      columns <= WidestBlock(kernels, product, depth)) {
    return TileMultiplier<T>(kernels).Compute(product, {{0, rows}, {0, columns}, {0, depth}});
  }
  std::optional<Scratch<T>> sums;
  if (count > 1) sums.emplace(count * rows * columns);
  const Slices<T> slices = {product, count, sums ? sums->data() : nullptr};
  is_few_vectors ? ShareVectors(kernels, slices, workers) : ShareTiles(kernels, slices, workers);
  if (sums) AddSlices(kernels, product, count, sums->data());
}

}  // namespace

template <typename T>
PackedMatrix<T>::PackedMatrix(const RightMatrix<T>& matrix)
    : kernels_(ChooseSimdKernels<T>()),
      panels_(matrix.depth.size() * RoundUp(matrix.columns, kernels_.panel_width)) {
  const int64_t depth = matrix.depth.size();
  const int64_t grain = RoundUp(GrainForCost(depth), kernels_.panel_width);
  ParallelFor(matrix.columns, grain, [&](int64_t begin, int64_t end) {
    PackPanels(kernels_, matrix, {0, depth}, {begin, end}, panels_.data() + begin * depth);
  });
}

template <typename T>
void Multiply(const Product<T>& product) {
  MultiplyOnThreads(product, NumThreads());
}

template <typename T>
void MultiplyEach(int64_t count, FunctionRef<Product<T>(int64_t)> describe) {
  if (count == 0) return;
  if (count == 1) return Multiply(describe(0));
  const int64_t threads = NumThreads();
  const double cost = Cost(describe(0));
  // Whole products are the cheapest unit to hand out, unless they are too few to share evenly.
  if (count < 4 * threads && count % threads != 0 && cost >= threads * kSmallestTask) {
    for (int64_t i = 0; i < count; ++i) MultiplyOnThreads(describe(i), threads);
    return;
  }
  ParallelFor(count, 1 + kSmallestTask / cost, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) MultiplyOnThreads(describe(i), 1);
  });
}

template class PackedMatrix<float>;
template class PackedMatrix<double>;
template void Multiply(const Product<float>&);
template void Multiply(const Product<double>&);
template void MultiplyEach(int64_t, FunctionRef<Product<float>(int64_t)>);
template void MultiplyEach(int64_t, FunctionRef<Product<double>(int64_t)>);

}  // namespace rillflow::gemm
