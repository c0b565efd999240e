// Open addressing straight in the tensors of keys and values, with two keys that mark free buckets.
#include <algorithm>
#include <bit>
#include <cstring>

#include "tensorflow/core/ops/lookup/table.h"
#include "tensorflow/core/platform/fingerprint.h"

namespace rillflow {
namespace {

bool IsPowerOfTwo(int64_t count) { return count > 0 && std::has_single_bit<uint64_t>(count); }

class DenseTable : public Table {
 public:
  DenseTable(const Tensor& empty_key, const Tensor& deleted_key, TensorType value, int64_t buckets,
             double most_load)
      : Table({empty_key.dtype(), empty_key.shape()}, std::move(value)),
        empty_key_(empty_key),
        deleted_key_(deleted_key),
        most_load_(most_load) {
    RF_REQUIRE(most_load > 0 && most_load < 1, "max_load_factor must be between 0 and 1, but is ",
               most_load);
    RF_REQUIRE(key_.shape.rank() <= 1 && key_size_ > 0 && value_.shape.rank() <= 1,
               "keys and values must be scalars or vectors, but have shapes ", key_.shape, " and ",
               value_.shape);
    RF_REQUIRE(!Equal(empty_key, 0, deleted_key, 0), "Empty and deleted keys cannot be equal");
    RF_REQUIRE(buckets >= 4 && IsPowerOfTwo(buckets),
               "the number of buckets must be a power of 2 and at least 4, but is ", buckets);
    Rebuild(buckets, Tensor(), Tensor());
  }

  int64_t size() const override { return size_; }

  void Insert(const Tensor& keys, const Tensor& values) override {
    const int64_t count = keys.size() / key_size_;
    for (int64_t i = 0; i < count; ++i) RequireUsable(keys, i);
    const int64_t buckets = BucketsFor(size_ + count, keys_.dim(0));
    // Without empty buckets, every search for a missing key would visit the whole table.
    const bool is_littered = deleted_ > buckets / 8 && size_ + deleted_ + count >= buckets * 0.9;
    if (buckets > keys_.dim(0) || is_littered) Rebuild(buckets, keys_, values_);
    for (int64_t i = 0; i < count; ++i) Put(keys, values, i);
  }

  void Remove(const Tensor& keys) override {
    for (int64_t i = 0, bucket; i < keys.size() / key_size_; ++i) {
      FindRows(keys, i, {&bucket, 1});
      if (bucket < 0) continue;
      CopyRow(deleted_key_, 0, keys_, bucket, key_size_);
      --size_;
      ++deleted_;
    }
  }

  std::pair<Tensor, Tensor> Export() const override { return {keys_.Clone(), values_.Clone()}; }

  void Import(const Tensor& keys, const Tensor& values) override {
    const int64_t count = keys.rank() > 0 ? keys.dim(0) : 0;
    RF_REQUIRE(count > 0 && keys.shape() == Shape({count, key_size_}) &&
                   values.shape() == Shape({count, value_size_}),
               "the buckets must have shapes [n,", key_size_, "] and [n,", value_size_,
               "], but have ", keys.shape(), " and ", values.shape());
    int64_t used = 0;
    for (int64_t i = 0; i < count; ++i) used += !IsFree(keys, i);
    // The entries are placed anew, so no layout in a file can make a search go wrong.
    Rebuild(BucketsFor(used, std::bit_ceil<uint64_t>(std::max<int64_t>(count, 4))), keys, values);
  }

 private:
  struct Search {
    int64_t found = -1;
    int64_t first_free = -1;
  };

  bool Equal(const Tensor& a, int64_t a_row, const Tensor& b, int64_t b_row) const {
    if (key_.dtype == DType::kString) {
      const std::string* first = a.data<std::string>() + a_row * key_size_;
      return std::equal(first, first + key_size_, b.data<std::string>() + b_row * key_size_);
    }
    const int64_t bytes = key_size_ * DTypeSize(key_.dtype);
    const char *x = a.data<char>() + a_row * bytes, *y = b.data<char>() + b_row * bytes;
    return bytes == 8 ? std::memcmp(x, y, 8) == 0 : std::memcmp(x, y, bytes) == 0;
  }

  bool IsFree(const Tensor& keys, int64_t row) const {
    return Equal(keys, row, empty_key_, 0) || Equal(keys, row, deleted_key_, 0);
  }

  void RequireUsable(const Tensor& keys, int64_t row) const {
    RF_REQUIRE(!IsFree(keys, row), "Using the ",
               Equal(keys, row, empty_key_, 0) ? "empty_key" : "deleted_key",
               " as a table key is not allowed");
  }

  uint64_t Hash(const Tensor& keys, int64_t row) const {
    uint64_t hash = 0;
    for (int64_t i = row * key_size_; i < (row + 1) * key_size_; ++i) {
      const uint64_t part = key_.dtype == DType::kString  ? Hash64(keys.data<std::string>()[i])
                            : key_.dtype == DType::kInt64 ? keys.data<int64_t>()[i]
                                                          : keys.data<int32_t>()[i];
      if (key_size_ == 1) return part;
      hash ^= part + 0x9e3779b97f4a7800 + (hash << 10) + (hash >> 4);
    }
    return hash;
  }

  // Steps of 1, 2, 3, ... reach every bucket once.
  template <typename Matches>
  Search ProbeBy(Matches matches, const Tensor& keys, int64_t row) const {
    Search search;
    const int64_t count = keys_.dim(0);
    uint64_t place = Hash(keys, row);
    for (int64_t step = 1; step <= count; place += step++) {
      const int64_t bucket = place & (count - 1);
      if (matches(bucket, keys, row)) return {.found = bucket};
      const bool is_empty = matches(bucket, empty_key_, 0);
      if (search.first_free < 0 && (is_empty || matches(bucket, deleted_key_, 0))) {
        search.first_free = bucket;
      }
      if (is_empty) break;
    }
    return search;
  }

  // One int64, the usual key, gets a loop of its own.
  Search Probe(const Tensor& keys, int64_t row) const {
    auto same_number = [&](int64_t bucket, const Tensor& other, int64_t i) {
      return keys_.data<int64_t>()[bucket] == other.data<int64_t>()[i];
    };
    auto same_key = [&](int64_t bucket, const Tensor& other, int64_t i) {
      return Equal(keys_, bucket, other, i);
    };
    const bool is_number = key_.dtype == DType::kInt64 && key_size_ == 1;
    return is_number ? ProbeBy(same_number, keys, row) : ProbeBy(same_key, keys, row);
  }

  void FindRows(const Tensor& keys, int64_t first, std::span<int64_t> rows) const override {
    for (size_t i = 0; i < rows.size(); ++i) {
      RequireUsable(keys, first + i);
      if (key_.dtype == DType::kString) continue;
      const int64_t bucket = Hash(keys, first + i) & (keys_.dim(0) - 1);
      __builtin_prefetch(keys_.data<char>() + bucket * key_size_ * DTypeSize(key_.dtype));
    }
    for (size_t i = 0; i < rows.size(); ++i) rows[i] = Probe(keys, first + i).found;
  }

  void Put(const Tensor& keys, const Tensor& values, int64_t row) {
    auto [bucket, first_free] = Probe(keys, row);
    if (bucket < 0) {
      bucket = first_free;
      deleted_ -= Equal(keys_, bucket, deleted_key_, 0);
      CopyRow(keys, row, keys_, bucket, key_size_);
      ++size_;
    }
    CopyRow(values, row, values_, bucket, value_size_);
  }

  int64_t BucketsFor(int64_t entries, int64_t buckets) const {
    while (entries > buckets * most_load_) buckets = MultiplyDims(buckets, 2);
    return buckets;
  }

  // Starts again with the used rows of `keys` and `values`, which may be the present ones.
  void Rebuild(int64_t buckets, Tensor keys, Tensor values) {
    Tensor new_keys(key_.dtype, {buckets, key_size_});
    values_ = Tensor::Zeros(value_.dtype, {buckets, value_size_});
    keys_ = std::move(new_keys);
    size_ = deleted_ = 0;
    for (int64_t i = 0; i < buckets; ++i) CopyRow(empty_key_, 0, keys_, i, key_size_);
    for (int64_t i = 0; i < keys.size() / key_size_; ++i) {
      if (!IsFree(keys, i)) Put(keys, values, i);
    }
  }

  const Tensor empty_key_, deleted_key_;
  const double most_load_;
  int64_t size_ = 0;
  int64_t deleted_ = 0;
};

}  // namespace

Ref<Table> NewDenseTable(const Tensor& empty_key, const Tensor& deleted_key, TensorType value,
                         int64_t buckets, double most_load) {
  return MakeRef<DenseTable>(empty_key, deleted_key, std::move(value), buckets, most_load);
}

}  // namespace rillflow
