// The resources behind tf.lookup.
#pragma once

#include <shared_mutex>

#include "tensorflow/core/framework/value_info.h"

namespace rillflow {

inline constexpr DTypeSet kTableKeys = kIndices | DType::kString;

// The ops check dtypes and shapes, and hold the mutex, before they call a method.
class Table : public Container {
 public:
  // The types of one key and of one value.
  Table(TensorType key, TensorType value);

  static Table& From(const Tensor& handle) { return handle.object<Table>("a lookup table"); }

  const TensorType& key() const { return key_; }
  const TensorType& value() const { return value_; }
  Contents contents() const override { return {key_, value_}; }
  std::string Describe() const override;

  // A static table takes entries only through Import, and only once.
  virtual bool is_static() const { return false; }
  virtual bool is_initialized() const { return true; }
  virtual int64_t size() const = 0;

  // `defaults` is one value, or has the shape of `values`.
  void Find(const Tensor& keys, const Tensor& defaults, const Tensor& values) const;
  virtual void Insert(const Tensor& keys, const Tensor& values) = 0;
  virtual void Remove(const Tensor& keys) = 0;
  virtual std::pair<Tensor, Tensor> Export() const = 0;
  // Replaces the entries with what Export gave. It checks the shapes.
  virtual void Import(const Tensor& keys, const Tensor& values) = 0;

  std::shared_mutex mutex;

 protected:
  // For each of the keys from `first` on, the row of values_ that belongs to it, or -1.
  virtual void FindRows(const Tensor& keys, int64_t first, std::span<int64_t> rows) const = 0;

  const TensorType key_, value_;
  // The elements in one key, and in one value.
  const int64_t key_size_, value_size_;
  // With a row for each entry or bucket.
  Tensor keys_, values_;
};

// Copies a row of `size` elements between tensors of one dtype.
void CopyRow(const Tensor& from, int64_t from_row, const Tensor& to, int64_t to_row, int64_t size);

// For scalar keys.
Ref<Table> NewHashTable(DType key, TensorType value, bool is_static);

// With TensorFlow's hash, probing and growth, since checkpoints hold the buckets as they are.
Ref<Table> NewDenseTable(const Tensor& empty_key, const Tensor& deleted_key, TensorType value,
                         int64_t buckets, double most_load);

}  // namespace rillflow
