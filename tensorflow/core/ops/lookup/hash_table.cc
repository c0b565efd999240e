// Entries lie side by side in two tensors, and a linearly probed index finds their rows.
#include <bit>

#include "tensorflow/core/ops/lookup/table.h"
#include "tensorflow/core/ops/strings/each_string.h"
#include "tensorflow/core/platform/fingerprint.h"

namespace rillflow {
namespace {

// No two integers have the same hash, so only strings need to be compared.
uint64_t HashOf(const Tensor& keys, int64_t i) {
  if (keys.dtype() == DType::kString) return Fingerprint64(keys.data<std::string>()[i]);
  uint64_t word = keys.dtype() == DType::kInt64 ? keys.data<int64_t>()[i] : keys.data<int32_t>()[i];
  for (int round = 0; round < 2; ++round) word = (word ^ word >> 32) * 0xd6e8feb86659fd93;
  return word ^ word >> 32;
}

std::string_view BytesOf(const Tensor& tensor, int64_t i) {
  if (tensor.dtype() == DType::kString) return tensor.data<std::string>()[i];
  const size_t size = DTypeSize(tensor.dtype());
  return {tensor.data<char>() + i * size, size};
}

class HashTable : public Table {
 public:
  HashTable(DType key, TensorType value, bool is_static)
      : Table({key, Shape()}, std::move(value)),
        is_static_(is_static),
        is_initialized_(!is_static) {
    Reserve(1);
  }

  bool is_static() const override { return is_static_; }
  bool is_initialized() const override { return is_initialized_; }
  int64_t size() const override { return size_; }

  void Insert(const Tensor& keys, const Tensor& values) override {
    for (int64_t i = 0; i < keys.size(); ++i) {
      const int64_t before = size_, row = Add(keys, i);
      if (is_static_ && size_ == before && BytesOf(values, i) != BytesOf(values_, row)) {
        const bool is_text = keys.dtype() == DType::kString;
        Throw(Code::kFailedPrecondition, "HashTable has different value for same key ",
              is_text ? Quoted(BytesOf(keys, i)) : StrCat(keys.IntAt(i)), ", at position ", i);
      }
      CopyRow(values, i, values_, row, value_size_);
    }
  }

  void Remove(const Tensor& keys) override {
    for (int64_t i = 0; i < keys.size(); ++i) {
      const size_t place = Probe(HashOf(keys, i), keys, i);
      const int64_t row = slots_[place].row;
      if (row < 0) continue;
      Vacate(place);
      if (row == --size_) continue;
      // The last entry fills the gap.
      slots_[Probe(HashOf(keys_, size_), keys_, size_)].row = row;
      CopyRow(keys_, size_, keys_, row, 1);
      CopyRow(values_, size_, values_, row, value_size_);
    }
  }

  std::pair<Tensor, Tensor> Export() const override {
    return {keys_.View(0, {size_}).Clone(), values_.View(0, RowsShape(size_)).Clone()};
  }

  void Import(const Tensor& keys, const Tensor& values) override {
    RF_REQUIRE(values.shape() == Concatenate(keys.shape(), value_.shape), "keys of shape ",
               keys.shape(), " need values of shape ", Concatenate(keys.shape(), value_.shape),
               ", but theirs is ", values.shape());
    RF_REQUIRE(!is_static_ || keys.rank() == 1, "the keys must be a vector, but have shape ",
               keys.shape());
    // An error leaves this table as it was.
    HashTable fresh(key_.dtype, value_, is_static_);
    fresh.Reserve(keys.size());
    fresh.Insert(keys, values);
    if (is_static_ && is_initialized_) return RequireSameEntries(fresh);
    keys_ = fresh.keys_;
    values_ = fresh.values_;
    slots_ = std::move(fresh.slots_);
    size_ = fresh.size_;
    is_initialized_ = true;
  }

 private:
  struct Slot {
    uint64_t hash = 0;
    int64_t row = -1;
  };

  Shape RowsShape(int64_t count) const { return Concatenate({count}, value_.shape); }
  size_t Wrap(size_t place) const { return place & (slots_.size() - 1); }

  // The slot that has the key, or the free one where it belongs.
  size_t Probe(uint64_t hash, const Tensor& keys, int64_t i) const {
    for (size_t place = Wrap(hash);; place = Wrap(place + 1)) {
      const Slot& slot = slots_[place];
      if (slot.row < 0) return place;
      if (slot.hash != hash) continue;
      if (key_.dtype != DType::kString) return place;
      if (keys_.data<std::string>()[slot.row] == keys.data<std::string>()[i]) return place;
    }
  }

  // Hashing a block first lets the slots' cache misses overlap.
  void FindRows(const Tensor& keys, int64_t first, std::span<int64_t> rows) const override {
    for (size_t i = 0; i < rows.size(); ++i) {
      rows[i] = HashOf(keys, first + i);
      __builtin_prefetch(&slots_[Wrap(rows[i])]);
    }
    for (size_t i = 0; i < rows.size(); ++i) rows[i] = slots_[Probe(rows[i], keys, first + i)].row;
  }

  // The key's row, which is added if need be.
  int64_t Add(const Tensor& keys, int64_t i) {
    if (size_ == keys_.size()) Reserve(2 * size_);
    const uint64_t hash = HashOf(keys, i);
    Slot& slot = slots_[Probe(hash, keys, i)];
    if (slot.row >= 0) return slot.row;
    CopyRow(keys, i, keys_, size_, 1);
    slot = {hash, size_};
    return size_++;
  }

  // Moves back the later slots of the run that would no longer be found.
  void Vacate(size_t gap) {
    for (size_t next = Wrap(gap + 1); slots_[next].row >= 0; next = Wrap(next + 1)) {
      if (Wrap(next - slots_[next].hash) < Wrap(next - gap)) continue;
      slots_[gap] = slots_[next];
      gap = next;
    }
    slots_[gap] = {};
  }

  void Reserve(int64_t count) {
    if (count <= keys_.size()) return;
    Tensor keys(key_.dtype, {count}), values(value_.dtype, RowsShape(count));
    std::vector<Slot> slots(std::bit_ceil<size_t>(2 * count));
    if (size_ > 0) {
      CopyRow(keys_, 0, keys, 0, size_);
      CopyRow(values_, 0, values, 0, size_ * value_size_);
    }
    keys_ = std::move(keys);
    values_ = std::move(values);
    slots_.swap(slots);
    for (const Slot& slot : slots) {
      if (slot.row < 0) continue;
      size_t place = Wrap(slot.hash);
      while (slots_[place].row >= 0) place = Wrap(place + 1);
      slots_[place] = slot;
    }
  }

  void RequireSameEntries(const HashTable& other) const {
    bool are_same = size_ == other.size_;
    for (int64_t i = 0, row; are_same && i < size_; ++i) {
      FindRows(other.keys_, i, {&row, 1});
      are_same = row >= 0 && BytesOf(values_, row) == BytesOf(other.values_, i);
    }
    if (!are_same) {
      Throw(Code::kFailedPrecondition, "Table was already initialized with different data");
    }
  }

  const bool is_static_;
  bool is_initialized_;
  int64_t size_ = 0;
  // At least twice as many as there are rows, and a power of two.
  std::vector<Slot> slots_;
};

}  // namespace

Ref<Table> NewHashTable(DType key, TensorType value, bool is_static) {
  return MakeRef<HashTable>(key, std::move(value), is_static);
}

}  // namespace rillflow
