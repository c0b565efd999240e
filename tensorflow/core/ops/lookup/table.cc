#include "tensorflow/core/ops/lookup/table.h"

#include <algorithm>
#include <cstring>

#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow {
namespace {

// Most values are one number, and no string is as small as that.
inline void CopyBytes(DType dtype, const char* from, char* to, int64_t bytes) {
  if (bytes == 8) {
    std::memcpy(to, from, 8);
  } else if (bytes == 4) {
    std::memcpy(to, from, 4);
  } else {
    CopyElements(dtype, from, to, bytes / DTypeSize(dtype));
  }
}

}  // namespace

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
  const int64_t bytes = value_size_ * DTypeSize(value_.dtype);
  const int64_t default_step = defaults.size() == values.size() ? bytes : 0;
  const char *stored = values_.data<char>(), *fallbacks = defaults.data<char>();
  char* found = values.mutable_data<char>();
  ParallelFor(keys.size() / key_size_, 32 * kBlock, [&](int64_t begin, int64_t end) {
    int64_t rows[kBlock];
    for (int64_t first = begin; first < end; first += kBlock) {
      const int64_t count = std::min(kBlock, end - first);
      FindRows(keys, first, {rows, rows + count});
      for (int64_t i = 0, at = first; i < count; ++i, ++at) {
        // Choosing by index spares a branch that hits and misses would make unpredictable.
        const char* sources[] = {stored + std::max<int64_t>(rows[i], 0) * bytes,
                                 fallbacks + at * default_step};
        CopyBytes(value_.dtype, sources[rows[i] < 0], found + at * bytes, bytes);
      }
    }
  });
}

void CopyRow(const Tensor& from, int64_t from_row, const Tensor& to, int64_t to_row, int64_t size) {
  const int64_t bytes = size * DTypeSize(from.dtype());
  CopyBytes(from.dtype(), from.data<char>() + from_row * bytes,
            to.mutable_data<char>() + to_row * bytes, bytes);
}

}  // namespace rillflow
