// A typed, shaped, row-major view of reference-counted memory.
#pragma once

#include <cstdint>
#include <string>

#include "tensorflow/core/framework/dtype.h"
#include "tensorflow/core/framework/shape.h"
#include "tensorflow/core/platform/errors.h"
#include "tensorflow/core/platform/ref_counted.h"

namespace rillflow {

// What an element of a resource or variant tensor refers to.
class Object : public RefCounted {
 public:
  virtual std::string Describe() const = 0;
};

// Keeps memory alive. A subclass may hold somebody else's, as DLPack and the C API need.
class Buffer : public RefCounted {
 public:
  // Whether the memory is ours alone, so that its only holder may overwrite it.
  virtual bool is_private() const { return false; }
};

// Copies share their data. Only a tensor's maker, or its sole holder, may write to it.
class Tensor {
 public:
  // No tensor at all.
  Tensor();
  // Allocates host memory. Plain data is uninitialized, strings are empty and objects null.
  Tensor(DType dtype, Shape shape);
  // Views `data`, which `buffer` keeps alive.
  Tensor(DType dtype, Shape shape, Ref<Buffer> buffer, void* data);
  Tensor(const Tensor&);
  Tensor(Tensor&&) noexcept;
  Tensor& operator=(const Tensor&);
  Tensor& operator=(Tensor&&) noexcept;
  ~Tensor();

  static Tensor Zeros(DType dtype, Shape shape);
  // A number converted to any numeric or bool dtype.
  static Tensor Scalar(DType dtype, double value);
  static Tensor String(std::string text);
  // An int32 or int64 scalar or vector. Throws if a number does not fit.
  static Tensor Int(int64_t value, DType dtype = DType::kInt32);
  static Tensor Ints(IntSpan values, DType dtype = DType::kInt32);
  // A resource or variant scalar.
  static Tensor OfObject(DType dtype, Ref<Object> object);

  explicit operator bool() const { return dtype_ != DType::kInvalid; }
  DType dtype() const { return dtype_; }
  const Shape& shape() const { return shape_; }
  int rank() const { return shape_.dims().size(); }
  int64_t dim(int axis) const { return shape_.dim(axis); }
  int64_t size() const { return size_; }
  int64_t bytes() const { return size_ * DTypeSize(dtype_); }
  const Ref<Buffer>& buffer() const { return buffer_; }

  // Aligned only to the element, since a tensor may be a slice of another.
  template <typename T = void>
  const T* data() const {
    return static_cast<const T*>(data_);
  }
  template <typename T = void>
  T* mutable_data() const {
    return static_cast<T*>(data_);
  }

  // Whether nothing else can see this memory, so that it may be overwritten.
  bool is_unshared() const {
    return buffer_ && buffer_->HasOneReference() && buffer_->is_private();
  }

  // The same data under a shape with as many elements.
  Tensor Reshaped(Shape shape) const;
  // The elements from `offset` on, under `shape`, sharing the data. Throws if they run past the
  // end.
  Tensor View(int64_t offset, Shape shape) const;
  Tensor Clone() const;

  // Element i of an integer or bool tensor, and all of them.
  int64_t IntAt(int64_t i) const;
  Dims ToInts() const;
  // Element i of a real or bool tensor.
  double DoubleAt(int64_t i) const;

  // The object in a resource or variant scalar. Throws unless it is a T, which `what` names.
  template <typename T>
  T& object(std::string_view what) const {
    T* found = dynamic_cast<T*>(object_or_null());
    if (!found) ThrowWrongObject(what);
    return *found;
  }
  Object* object_or_null() const;

 private:
  [[noreturn]] void ThrowWrongObject(std::string_view what) const;

  Shape shape_;
  Ref<Buffer> buffer_;
  void* data_ = nullptr;
  int64_t size_ = 0;
  DType dtype_ = DType::kInvalid;
};

// As "float32[2,3]".
std::string ToString(const Tensor& tensor);

// Copies `count` elements of any dtype between memory that does not overlap.
void CopyElements(DType dtype, const void* from, void* to, int64_t count);

}  // namespace rillflow
