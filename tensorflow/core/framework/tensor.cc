#include "tensorflow/core/framework/tensor.h"

#include <algorithm>
#include <cstring>
#include <iterator>
#include <memory>
#include <vector>

#include "tensorflow/core/framework/element_types.h"
#include "tensorflow/core/platform/allocator.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow {
namespace {

// Objects hold tensors that hold objects, in chains of any length. Beyond some depth the rest wait
// for the outermost call, so that the stack stays short.
void ReleaseObjects(std::span<Ref<Object>> objects) {
  constexpr int kDeepest = 32;
  thread_local int depth = 0;
  thread_local std::vector<Ref<Object>>* waiting = nullptr;
  std::vector<Ref<Object>> own;
  if (depth++ == 0) waiting = &own;
  if (depth > kDeepest) std::ranges::move(objects, std::back_inserter(*waiting));
  std::ranges::destroy(objects);
  while (!own.empty()) {
    const Ref<Object> last = std::move(own.back());
    own.pop_back();
  }
  --depth;
}

// Lies at the head of the block that holds its elements, so a tensor costs one allocation.
class HostBuffer final : public Buffer {
 public:
  static HostBuffer* New(DType dtype, int64_t count) {
    static_assert(sizeof(HostBuffer) <= kAlignment);
    void* block = Allocate(kAlignment + ArrayBytes(count, DTypeSize(dtype)));
    return new (block) HostBuffer(dtype, count);
  }

  template <typename T = void>
  T* data() {
    return reinterpret_cast<T*>(reinterpret_cast<char*>(this) + kAlignment);
  }
  bool is_private() const override { return true; }

 private:
  HostBuffer(DType dtype, int64_t count) : dtype_(dtype), count_(count) {
    if (dtype == DType::kString) std::uninitialized_value_construct_n(data<std::string>(), count);
    if (kObjects.contains(dtype)) std::uninitialized_value_construct_n(data<Ref<Object>>(), count);
  }

  void Destroy() override {
    if (dtype_ == DType::kString) std::destroy_n(data<std::string>(), count_);
    if (kObjects.contains(dtype_))
      ReleaseObjects({data<Ref<Object>>(), static_cast<size_t>(count_)});
    const size_t bytes = kAlignment + count_ * DTypeSize(dtype_);
    this->~HostBuffer();
    Deallocate(this, bytes);
  }

  DType dtype_;
  int64_t count_;
};

int64_t CountElements(const Shape& shape) {
  RF_REQUIRE(shape.rank() <= kMaxRank, "a tensor has at most ", kMaxRank, " axes, not ",
             shape.rank());
  const int64_t count = shape.num_elements();
  RF_REQUIRE(count >= 0, "a tensor's sizes must be known and not negative, but are ", shape);
  return count;
}

constexpr int64_t kBytesPerCopy = 1 << 17;

}  // namespace

Tensor::Tensor() = default;
Tensor::Tensor(const Tensor&) = default;
Tensor::Tensor(Tensor&&) noexcept = default;
Tensor& Tensor::operator=(const Tensor&) = default;
Tensor& Tensor::operator=(Tensor&&) noexcept = default;
Tensor::~Tensor() = default;

Tensor::Tensor(DType dtype, Shape shape)
    : shape_(std::move(shape)), size_(CountElements(shape_)), dtype_(dtype) {
  HostBuffer* buffer;
  try {
    buffer = HostBuffer::New(dtype, size_);
  } catch (Error& error) {
    error.Append(StrCat(" for a ", dtype, " tensor of shape ", shape_));
    throw;
  }
  buffer_ = Ref<Buffer>::Adopt(buffer);
  data_ = buffer->data();
}

Tensor::Tensor(DType dtype, Shape shape, Ref<Buffer> buffer, void* data)
    : shape_(std::move(shape)),
      buffer_(std::move(buffer)),
      data_(data),
      size_(CountElements(shape_)),
      dtype_(dtype) {}

Tensor Tensor::Zeros(DType dtype, Shape shape) {
  Tensor zeros(dtype, std::move(shape));
  if (kPlainData.contains(dtype)) {
    ParallelFor(zeros.bytes(), kBytesPerCopy, [&](int64_t begin, int64_t end) {
      std::memset(zeros.mutable_data<char>() + begin, 0, end - begin);
    });
  }
  return zeros;
}

Tensor Tensor::Scalar(DType dtype, double value) {
  Tensor scalar(dtype, {});
  VisitDType<kPlainData>(
      dtype, [&]<typename T>() { *scalar.mutable_data<T>() = ConvertElement<T>(value); });
  return scalar;
}

Tensor Tensor::String(std::string text) {
  Tensor scalar(DType::kString, {});
  *scalar.mutable_data<std::string>() = std::move(text);
  return scalar;
}

Tensor Tensor::Int(int64_t value, DType dtype) {
  Tensor scalar = Ints({&value, 1}, dtype);
  scalar.shape_ = {};
  return scalar;
}

Tensor Tensor::Ints(IntSpan values, DType dtype) {
  Tensor vector(dtype, {static_cast<int64_t>(values.size())});
  VisitDType<kIndices>(dtype, [&]<typename T>() {
    T* next = vector.mutable_data<T>();
    for (int64_t value : values) {
      RF_REQUIRE(std::in_range<T>(value), value, " does not fit in ", dtype, "; use int64");
      *next++ = value;
    }
  });
  return vector;
}

Tensor Tensor::OfObject(DType dtype, Ref<Object> object) {
  Tensor scalar(dtype, {});
  *scalar.mutable_data<Ref<Object>>() = std::move(object);
  return scalar;
}

Tensor Tensor::Reshaped(Shape shape) const {
  Tensor view(dtype_, std::move(shape), buffer_, data_);
  RF_REQUIRE(view.size_ == size_, "the ", size_, " elements of shape ", shape_,
             " cannot take the shape ", view.shape_);
  return view;
}

Tensor Tensor::View(int64_t offset, Shape shape) const {
  Tensor view(dtype_, std::move(shape), buffer_, data_);
  RF_REQUIRE(offset >= 0 && offset <= size_ - view.size_, "a view of shape ", view.shape_,
             " at element ", offset, " does not fit in the shape ", shape_);
  view.data_ = mutable_data<char>() + offset * DTypeSize(dtype_);
  return view;
}

Tensor Tensor::Clone() const {
  Tensor copy(dtype_, shape_);
  CopyElements(dtype_, data_, copy.data_, size_);
  return copy;
}

int64_t Tensor::IntAt(int64_t i) const {
  return VisitDType<kIntegers | DType::kBool>(
      dtype_, [&]<typename T>() { return static_cast<int64_t>(data<T>()[i]); });
}

Dims Tensor::ToInts() const {
  Dims values(size_);
  for (int64_t i = 0; i < size_; ++i) values[i] = IntAt(i);
  return values;
}

double Tensor::DoubleAt(int64_t i) const {
  return VisitDType<kReal | DType::kBool>(
      dtype_, [&]<typename T>() { return ConvertElement<double>(data<T>()[i]); });
}

Object* Tensor::object_or_null() const {
  return kObjects.contains(dtype_) && size_ == 1 ? data<Ref<Object>>()->get() : nullptr;
}

void Tensor::ThrowWrongObject(std::string_view what) const {
  const Object* object = object_or_null();
  Throw(Code::kInvalidArgument, "expected a handle to ", what, ", but got ",
        object ? object->Describe() : ToString(*this));
}

std::string ToString(const Tensor& tensor) { return StrCat(tensor.dtype(), tensor.shape()); }

void CopyElements(DType dtype, const void* from, void* to, int64_t count) {
  if (dtype == DType::kString) {
    std::copy_n(static_cast<const std::string*>(from), count, static_cast<std::string*>(to));
  } else if (kObjects.contains(dtype)) {
    std::copy_n(static_cast<const Ref<Object>*>(from), count, static_cast<Ref<Object>*>(to));
  } else {
    ParallelFor(count * DTypeSize(dtype), kBytesPerCopy, [&](int64_t begin, int64_t end) {
      std::memcpy(static_cast<char*>(to) + begin, static_cast<const char*>(from) + begin,
                  end - begin);
    });
  }
}

}  // namespace rillflow
