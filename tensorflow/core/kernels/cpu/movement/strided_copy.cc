#include "tensorflow/core/kernels/cpu/movement/strided_copy.h"

#include <algorithm>
#include <cstdlib>

#include "tensorflow/core/kernels/cpu/movement/plane.h"
#include "tensorflow/core/platform/division.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow {
namespace {

constexpr int64_t kTileBytes = 16 << 10;
constexpr int64_t kBytesPerRange = 128 << 10;
constexpr int64_t kCacheLine = 64;

// The distances are in bytes.
struct Axis {
  int64_t size = 1, from = 0, to = 0;
};
using Axes = SmallVector<Axis, 8>;

// Drops axes of size 1, and joins neighbours that are one run in both layouts.
Axes Coalesce(IntSpan box, IntSpan from_strides, IntSpan to_strides, int64_t element_bytes) {
  Axes axes;
  for (size_t i = 0; i < box.size(); ++i) {
    if (box[i] == 1) continue;
    Axis axis{box[i], from_strides[i] * element_bytes, to_strides[i] * element_bytes};
    if (!axes.empty() && axes.back().from == axis.from * axis.size &&
        axes.back().to == axis.to * axis.size) {
      axis.size *= axes.back().size;
      axes.pop_back();
    }
    axes.push_back(axis);
  }
  return axes;
}

Axis Take(Axes& axes, int position) {
  if (position < 0) return {};
  const Axis axis = axes[position];
  axes.erase(position);
  return axis;
}

// The axis along which the source is read most closely, if that beats `columns`; else -1.
int CloserSourceAxis(const Axes& axes, const Axis& columns) {
  int closest = -1;
  int64_t distance = std::abs(columns.from);
  for (int i = 0; i < axes.size(); ++i) {
    if (axes[i].from != 0 && std::abs(axes[i].from) < distance) {
      closest = i;
      distance = std::abs(axes[i].from);
    }
  }
  return closest;
}

// Cuts the planes that `outer` enumerates into tiles, and shares those among threads.
void CopyTiles(PlaneCopy copy, const Plane& whole, Axes outer, int64_t tile_rows,
               int64_t tile_columns) {
  const int row_axis = outer.size(), column_axis = row_axis + 1;
  outer.push_back(
      {DivideUp(whole.rows, tile_rows), whole.from_row * tile_rows, whole.to_row * tile_rows});
  outer.push_back({DivideUp(whole.columns, tile_columns), whole.from_column * tile_columns,
                   whole.to_column * tile_columns});
  int64_t tiles = 1;
  for (const Axis& axis : outer) tiles *= axis.size;
  const int64_t grain = DivideUp(kBytesPerRange, tile_rows * tile_columns * whole.element_bytes);

  ParallelFor(tiles, grain, [&](int64_t begin, int64_t end) {
    SmallVector<int64_t, 8> position(outer.size());
    Plane tile = whole;
    int64_t rest = begin;
    for (int i = column_axis; rest > 0; rest /= outer[i--].size) {
      position[i] = rest % outer[i].size;
      tile.from += position[i] * outer[i].from;
      tile.to += position[i] * outer[i].to;
    }
    for (int64_t index = begin;;) {
      tile.rows = std::min(tile_rows, whole.rows - position[row_axis] * tile_rows);
      tile.columns = std::min(tile_columns, whole.columns - position[column_axis] * tile_columns);
      copy(tile);
      if (++index == end) return;
      int i = column_axis;
      for (; position[i] + 1 == outer[i].size; position[i--] = 0) {
        tile.from -= position[i] * outer[i].from;
        tile.to -= position[i] * outer[i].to;
      }
      ++position[i];
      tile.from += outer[i].from;
      tile.to += outer[i].to;
    }
  });
}

}  // namespace

Layout BoxAt(IntSpan dims, IntSpan corner) {
  Layout layout = Dense(dims);
  for (size_t i = 0; i < dims.size(); ++i) layout.offset += corner[i] * layout.strides[i];
  return layout;
}

Layout Stretched(IntSpan dims, int rank) {
  Layout layout{0, Dims(rank, 0)};
  int64_t stride = 1;
  for (int from = dims.size() - 1, to = rank - 1; from >= 0 && to >= 0; --from, --to) {
    if (dims[from] != 1) layout.strides[to] = stride;
    stride *= dims[from];
  }
  return layout;
}

void StridedCopy(IntSpan box, const Tensor& from, const Layout& from_layout, const Tensor& to,
                 const Layout& to_layout) {
  if (std::ranges::count(box, 0) > 0) return;
  const DType dtype = to.dtype();
  int64_t bytes = DTypeSize(dtype);
  const char* source = from.data<char>() + from_layout.offset * bytes;
  char* destination = to.mutable_data<char>() + to_layout.offset * bytes;
  Axes axes = Coalesce(box, from_layout.strides, to_layout.strides, bytes);

  const bool plain = kPlainData.contains(dtype);
  if (plain && !axes.empty() && axes.back().from == bytes && axes.back().to == bytes) {
    // A run that is contiguous on both sides moves as one large element.
    const int64_t run = Take(axes, axes.size() - 1).size;
    if (axes.empty()) return CopyElements(dtype, source, destination, run);
    bytes *= run;
  }

  const Axis columns = Take(axes, axes.size() - 1);
  const int closer = bytes < kCacheLine ? CloserSourceAxis(axes, columns) : -1;
  const Axis rows = Take(axes, closer >= 0 ? closer : axes.size() - 1);

  // When the two sides run different ways, a squarish tile uses whole cache lines of both.
  const int64_t tile_elements = DivideUp(kTileBytes, bytes);
  const int64_t widest = closer < 0 ? tile_elements
                                    : std::max(bytes <= 4 ? kCacheLine : kCacheLine / 2,
                                               tile_elements / rows.size / kCacheLine * kCacheLine);
  const int64_t tile_columns = std::min(columns.size, widest);
  const int64_t tile_rows = std::min(rows.size, DivideUp(tile_elements, tile_columns));

  PlaneCopy copy = CopyPlainPlane;
  if (!plain) {
    copy = dtype == DType::kString ? CopyStringPlane : CopyObjectPlane;
  } else if (rows.from == bytes && columns.to == bytes && closer >= 0 && 8 % bytes == 0) {
    copy = CopyTransposedPlane;
  }
  const Plane whole{source,  destination,  bytes,        rows.size, rows.from,
                    rows.to, columns.size, columns.from, columns.to};
  CopyTiles(copy, whole, std::move(axes), tile_rows, tile_columns);
}

}  // namespace rillflow
