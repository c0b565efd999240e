#include "tensorflow/core/kernels/cpu/sparse/coordinates.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace rillflow {
namespace {

class RowOrder {
 public:
  RowOrder(const Tensor& coordinates, IntSpan columns)
      : data_(coordinates.data<int64_t>()), width_(coordinates.dim(1)), columns_(columns) {}

  int64_t At(int64_t row, int64_t column) const { return data_[row * width_ + column]; }
  bool operator()(int64_t a, int64_t b) const {
    for (int64_t column : columns_) {
      if (At(a, column) != At(b, column)) return At(a, column) < At(b, column);
    }
    return false;
  }

 private:
  const int64_t* data_;
  int64_t width_;
  IntSpan columns_;
};

struct KeyedRow {
  uint64_t key;
  int64_t row;
};

using KeyedRows = std::vector<KeyedRow, CachedAllocator<KeyedRow>>;

// A stable sort by the low `bits` bits of the keys.
void RadixSort(KeyedRows& rows, int bits) {
  constexpr int kDigit = 11, kMask = (1 << kDigit) - 1;
  KeyedRows sorted(rows.size());
  for (int shift = 0; shift < bits; shift += kDigit) {
    int64_t places[kMask + 2] = {};
    for (const KeyedRow& row : rows) ++places[(row.key >> shift & kMask) + 1];
    std::partial_sum(places, places + kMask + 1, places);
    for (const KeyedRow& row : rows) sorted[places[row.key >> shift & kMask]++] = row;
    rows.swap(sorted);
  }
}

// Packs as many of the last columns as fit into a key, sorts by it, and goes on with the others.
void SortByKeys(const RowOrder& table, IntSpan columns, Positions& order) {
  KeyedRows rows(order.size());
  for (size_t i = 0; i < order.size(); ++i) rows[i] = {0, order[i]};
  int used = 0;
  for (int64_t c = columns.size(); c-- > 0;) {
    uint64_t seen = 0;
    for (size_t i = 0; i < order.size(); ++i) seen |= table.At(i, columns[c]);
    const int bits = std::bit_width(seen);
    if (bits == 0) continue;
    if (used + bits > 64) {
      RadixSort(rows, used);
      for (KeyedRow& row : rows) row.key = 0;
      used = 0;
    }
    // Flipping the sign bit puts negative numbers first.
    const uint64_t flip = seen & uint64_t{1} << 63;
    for (KeyedRow& row : rows) row.key |= (table.At(row.row, columns[c]) ^ flip) << used;
    used += bits;
  }
  RadixSort(rows, used);
  for (size_t i = 0; i < order.size(); ++i) order[i] = rows[i].row;
}

// Calls body(width), with a constant for a matrix's coordinates, so that its loops unroll.
template <typename Body>
auto WithWidth(int width, Body body) {
  return width == 2 ? body(std::integral_constant<int, 2>()) : body(width);
}

}  // namespace

int64_t FirstOutOfOrder(const Tensor& coordinates) {
  const int64_t *rows = coordinates.data<int64_t>(), count = coordinates.dim(0);
  return WithWidth(coordinates.dim(1), [&](auto width) {
    for (int64_t i = 1; i < count; ++i) {
      if (!Precedes(rows + (i - 1) * width, rows + i * width, width)) return i;
    }
    return count;
  });
}

Merged::Merged(const Tensor& first, const Tensor& second) {
  const int64_t rows_a = first.dim(0), rows_b = second.dim(0), most = AddDims(rows_a, rows_b);
  const Tensor room(DType::kInt64, {most, first.dim(1)});
  for (Positions& numbers : sources) numbers.resize(most);
  const int64_t count = WithWidth(first.dim(1), [&](auto width) {
    const int64_t *rows_of_a = first.data<int64_t>(), *rows_of_b = second.data<int64_t>();
    int64_t *output = room.mutable_data<int64_t>(), *from_a = sources[0].data(),
            *from_b = sources[1].data();
    int64_t i = 0, j = 0, next = 0;
    const auto take = [&](int64_t in_a, int64_t in_b) {
      const int64_t* candidates[] = {rows_of_b + j * width, rows_of_a + i * width};
      for (int axis = 0; axis < width; ++axis) *output++ = candidates[in_a][axis];
      from_a[next] = i | (in_a - 1);
      from_b[next++] = j | (in_b - 1);
      i += in_a, j += in_b;
    };
    while (i < rows_a && j < rows_b) {
      const int64_t *a = rows_of_a + i * width, *b = rows_of_b + j * width;
      take(!Precedes(b, a, width), !Precedes(a, b, width));
    }
    while (i < rows_a || j < rows_b) take(i < rows_a, j < rows_b);
    return next;
  });
  for (Positions& numbers : sources) numbers.resize(count);
  coordinates = room.View(0, {count, first.dim(1)});
}

Dims FirstColumns(int64_t count) {
  Dims columns(count);
  std::iota(columns.begin(), columns.end(), 0);
  return columns;
}

Positions SortedOrder(const Tensor& coordinates, IntSpan columns) {
  Positions order(coordinates.dim(0));
  std::iota(order.begin(), order.end(), 0);
  const RowOrder less(coordinates, columns);
  // One sorted run is usual, and so are two, from joining two tensors.
  const auto middle = std::is_sorted_until(order.begin(), order.end(), less);
  if (middle == order.end()) return order;
  if (std::is_sorted(middle, order.end(), less)) {
    Positions merged(order.size());
    std::merge(order.begin(), middle, middle, order.end(), merged.begin(), less);
    return merged;
  }
  SortByKeys(less, columns, order);
  return order;
}

Groups::Groups(const Tensor& coordinates, IntSpan columns)
    : order(SortedOrder(coordinates, columns)) {
  const RowOrder less(coordinates, columns);
  starts.reserve(order.size() + 1);
  for (size_t i = 0; i < order.size(); ++i) {
    if (i == 0 || less(order[i - 1], order[i])) starts.push_back(i);
  }
  starts.push_back(order.size());
}

Positions Groups::Leaders() const {
  Positions leaders(size());
  for (int64_t group = 0; group < size(); ++group) leaders[group] = order[starts[group]];
  return leaders;
}

Tensor Groups::Ids() const {
  Tensor ids(DType::kInt64, {static_cast<int64_t>(order.size())});
  for (int64_t group = 0; group < size(); ++group) {
    for (int64_t row : (*this)[group]) ids.mutable_data<int64_t>()[row] = group;
  }
  return ids;
}

}  // namespace rillflow
