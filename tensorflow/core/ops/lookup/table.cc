#include "tensorflow/core/ops/lookup/table.h"

#include <algorithm>
#include <cstring>

#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow {

Table::Table(TensorType key, TensorType value)
    : key_(std::move(key)),
      value_(std::move(value)),
      key_size_(key_.shape.num_elements()),
      value_size_(value_.shape.num_elements()) {
  RF_REQUIRE(value_size_ >= 0, "value_shape must be known, but is ", value_.shape);
}

std::string Table::Describe() const { return StrCat("<table from ", key_, " to ", value_, ">"); }

void Table::Find(const Tensor& keys, const Tensor& defaults, const Tensor& values) const {
  constexpr int64_t kBlock = 64;
  const bool has_own_default = defaults.size() == values.size();
  ParallelFor(keys.size() / key_size_, 32 * kBlock, [&](int64_t begin, int64_t end) {
    int64_t rows[kBlock];
    for (int64_t first = begin; first < end; first += kBlock) {
      const int64_t count = std::min(kBlock, end - first);
      FindRows(keys, first, {rows, rows + count});
      for (int64_t i = 0, at = first; i < count; ++i, ++at) {
        const bool is_found = rows[i] >= 0;
        const int64_t row = is_found ? rows[i] : has_own_default ? at : 0;
        CopyRow(is_found ? values_ : defaults, row, values, at, value_size_);
      }
    }
  });
}

void CopyRow(const Tensor& from, int64_t from_row, const Tensor& to, int64_t to_row, int64_t size) {
  const int64_t bytes = size * DTypeSize(from.dtype());
  const char* source = from.data<char>() + from_row * bytes;
  char* target = to.mutable_data<char>() + to_row * bytes;
  if (bytes == 8 && kPlainData.contains(from.dtype())) {
    std::memcpy(target, source, 8);
  } else {
    CopyElements(from.dtype(), source, target, size);
  }
}

}  // namespace rillflow
