// Dividing products among threads.
#include "tensorflow/core/kernels/cpu/gemm/engine.h"

#include <algorithm>
#include <bit>

#include "tensorflow/core/kernels/cpu/gemm/region.h"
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

// Part `index` of [0, size), cut at multiples of `unit`. There are at least as many units as parts.
Range Part(int64_t size, int64_t unit, int64_t parts, int64_t index) {
  if (parts == 1) return {0, size};
  const int64_t units = CeilDivide(size, unit);
  auto start = [&](int64_t i) { return (units / parts * i + std::min(i, units % parts)) * unit; };
  return {start(index), std::min(start(index + 1), size)};
}

struct Grid {
  int64_t rows = 1;
  int64_t columns = 1;
};

// Each cut between rows reads B again, and each cut between columns reads A again, so parts are
// kept roughly square. There are several for each thread only while they stay large.
Grid ChooseGrid(int64_t rows, int64_t columns, int64_t panel_width, int64_t needed, int64_t most) {
  constexpr int64_t kLargeSide = 128;
  Grid grid;
  while (grid.rows * grid.columns < most) {
    const int64_t height = rows / grid.rows, width = columns / grid.columns;
    const bool can_cut_rows = height >= 2 * kTileRows, can_cut_columns = width >= 2 * panel_width;
    // Cutting rows also packs B again, which costs more than reading A.
    const bool cut_rows = can_cut_rows && (!can_cut_columns || height > 4 * width);
    if (!cut_rows && !can_cut_columns) break;
    const bool stays_large = cut_rows ? height >= 4 * kLargeSide : width >= 2 * kLargeSide;
    if (grid.rows * grid.columns >= needed && !stays_large) break;
    (cut_rows ? grid.rows : grid.columns) *= 2;
  }
  return grid;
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

  const auto multiply = IsFewVectors(product) ? MultiplyByVectors<T> : MultiplyByTiles<T>;
  const int64_t slices = CountSlices(rows * columns, depth);
  const int64_t tasks = threads == 1 ? 1 : std::min(4.0 * threads, Cost(product) / kSmallestTask);
  if (tasks <= 1 && slices == 1) {
    return multiply(kernels, product, {{0, rows}, {0, columns}, {0, depth}});
  }

  const Grid grid =
      ChooseGrid(rows, columns, kernels.panel_width, CeilDivide(threads, slices), tasks / slices);
  const int64_t cells = grid.rows * grid.columns;
  const Scratch<T> sums(slices > 1 ? slices * rows * columns : 0);
  auto compute = [&](int64_t task) {
    const int64_t slice = task / cells, cell = task % cells;
    Product<T> part = product;
    if (slices > 1) {
      part.c = {sums.data() + slice * rows * columns, Nest(rows, columns)};
      part.epilogue = {};
    }
    multiply(kernels, part,
             {Part(rows, kTileRows, grid.rows, cell / grid.columns),
              Part(columns, kernels.panel_width, grid.columns, cell % grid.columns),
              Part(depth, 16, slices, slice)});
  };
  if (tasks > 1) {
    ParallelTasks(slices * cells, compute);
  } else {
    for (int64_t slice = 0; slice < slices; ++slice) compute(slice);
  }
  if (slices > 1) AddSlices(kernels, product, slices, sums.data());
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
