// A vector that stores its first N elements inline. Abseil's comes only with shared libraries,
// and this header is compiled into nearly every file, so it is kept small.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <new>
#include <span>
#include <utility>

namespace rillflow {

template <typename T, int N>
class SmallVector {
 public:
  using value_type = T;

  SmallVector() {}
  explicit SmallVector(size_t count) { resize(count); }
  SmallVector(size_t count, const T& fill) { resize(count, fill); }
  SmallVector(std::initializer_list<T> items) { append({items.begin(), items.size()}); }
  explicit SmallVector(std::span<const T> items) { append(items); }
  SmallVector(const SmallVector& other) { append(other); }
  SmallVector(SmallVector&& other) noexcept { Take(other); }
  ~SmallVector() { Destroy(); }

  SmallVector& operator=(const SmallVector& other) {
    if (this != &other) {
      clear();
      append(other);
    }
    return *this;
  }
  SmallVector& operator=(SmallVector&& other) noexcept {
    if (this != &other) {
      Destroy();
      data_ = inline_data(), size_ = 0, capacity_ = N;
      Take(other);
    }
    return *this;
  }

  // Signed, like every other size and index in the core.
  int size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* data() { return data_; }
  const T* data() const { return data_; }
  T* begin() { return data_; }
  const T* begin() const { return data_; }
  T* end() { return data_ + size_; }
  const T* end() const { return data_ + size_; }
  T& operator[](int64_t i) { return data_[i]; }
  const T& operator[](int64_t i) const { return data_[i]; }
  T& back() { return data_[size_ - 1]; }
  const T& back() const { return data_[size_ - 1]; }

  void push_back(T item) {
    if (size_ == capacity_) [[unlikely]]
      Grow(size_ + 1);
    new (data_ + size_++) T(std::move(item));
  }
  void pop_back() { data_[--size_].~T(); }
  // `items` must not lie in this vector.
  void append(std::span<const T> items) {
    reserve(size_ + items.size());
    T* next = end();
    for (const T& item : items) new (next++) T(item);
    size_ += items.size();
  }
  void insert(int position, T item) {
    push_back(std::move(item));
    for (int i = size_ - 1; i > position; --i) std::swap(data_[i], data_[i - 1]);
  }
  void erase(int position) {
    for (int i = position; i + 1 < size_; ++i) data_[i] = std::move(data_[i + 1]);
    pop_back();
  }
  void clear() {
    while (size_ > 0) pop_back();
  }
  void reserve(size_t count) {
    if (count > static_cast<size_t>(capacity_)) [[unlikely]]
      Grow(count);
  }
  template <typename... Fill>
  void resize(size_t count, const Fill&... fill) {
    reserve(count);
    while (static_cast<size_t>(size_) > count) pop_back();
    for (; static_cast<size_t>(size_) < count; ++size_) new (data_ + size_) T(fill...);
  }

  friend bool operator==(const SmallVector& a, const SmallVector& b) {
    if (a.size_ != b.size_) return false;
    for (int i = 0; i < a.size_; ++i) {
      if (!(a[i] == b[i])) return false;
    }
    return true;
  }

 private:
  T* inline_data() { return reinterpret_cast<T*>(storage_); }

  void Destroy() {
    for (T& item : *this) item.~T();
    if (capacity_ > N) ::operator delete(data_);
  }

  void Take(SmallVector& other) {
    if (other.capacity_ > N) {
      data_ = std::exchange(other.data_, other.inline_data());
      capacity_ = std::exchange(other.capacity_, N);
      size_ = std::exchange(other.size_, 0);
    } else {
      for (T& item : other) new (data_ + size_++) T(std::move(item));
      other.clear();
    }
  }

  [[gnu::noinline]] void Grow(size_t count) {
    if (count > INT32_MAX / 2) throw std::bad_alloc();
    const int capacity = count > 2 * static_cast<size_t>(capacity_) ? count : 2 * capacity_;
    T* moved = static_cast<T*>(::operator new(capacity * sizeof(T)));
    for (int i = 0; i < size_; ++i) new (moved + i) T(std::move(data_[i]));
    Destroy();
    data_ = moved, capacity_ = capacity;
  }

  T* data_ = inline_data();
  int size_ = 0;
  int capacity_ = N;
  alignas(T) unsigned char storage_[N * sizeof(T)];
};

}  // namespace rillflow
