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

// A stable sort by the low `bits` bits of the keys.
void RadixSort(std::vector<KeyedRow>& rows, int bits) {
  constexpr int kDigit = 11, kMask = (1 << kDigit) - 1;
  std::vector<KeyedRow> sorted(rows.size());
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
  std::vector<KeyedRow> rows(order.size());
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

}  // namespace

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
