#include "tensorflow/c/basics/tensor.h"

#include <cstring>
#include <memory>

#include "tensorflow/c/basics/buffer.h"
#include "tensorflow/c/c_api.h"
#include "tensorflow/core/formats/tensor_proto.h"
#include "tensorflow/core/platform/allocator.h"

namespace rillflow::c {
namespace {

using Deallocator = void (*)(void* data, size_t length, void* argument);

class CallersBuffer final : public Buffer {
 public:
  CallersBuffer(void* data, size_t length, Deallocator deallocator, void* argument)
      : data_(data), length_(length), deallocator_(deallocator), argument_(argument) {}
  ~CallersBuffer() override {
    if (deallocator_) deallocator_(data_, length_, argument_);
  }

 private:
  void* data_;
  size_t length_;
  Deallocator deallocator_;
  void* argument_;
};

class StringsBuffer final : public Buffer {
 public:
  explicit StringsBuffer(int64_t count) : count_(count), strings_(count) {
    for (int64_t i = 0; i < count; ++i) TF_TString_Init(&strings_[i]);
  }
  ~StringsBuffer() override {
    for (int64_t i = 0; i < count_; ++i) TF_TString_Dealloc(&strings_[i]);
  }
  bool is_private() const override { return true; }
  TF_TString* strings() const { return strings_.data(); }

 private:
  int64_t count_;
  Scratch<TF_TString> strings_;
};

size_t PlainSize(int type) {
  if (type >= kNumDTypes) return type <= TF_FLOAT4_E2M1FN;
  return type > 0 && kPlainData.contains(DType(type)) ? DTypeSize(DType(type)) : 0;
}

void RequireRoom(const Shape& shape, size_t element_size, size_t bytes) {
  RF_REQUIRE(ArrayBytes(shape.num_elements(), element_size) <= bytes, "a tensor of shape ", shape,
             " with ", element_size, " bytes per element does not fit in ", bytes, " bytes");
}

TF_Tensor* NewUninitialized(int type, Shape shape, size_t length) {
  const Tensor memory(DType::kUInt8, {static_cast<int64_t>(length)});
  return new TF_Tensor{type, std::move(shape), memory.buffer(), memory.mutable_data(), length};
}

bool IsAligned(const void* data) { return reinterpret_cast<uintptr_t>(data) % kAlignment == 0; }

}  // namespace

Shape PartialShapeOf(const int64_t* dims, int num_dims) {
  if (num_dims < 0) return Shape::UnknownRank();
  RF_REQUIRE(num_dims <= kMaxRank, "a shape has at most ", kMaxRank, " axes, not ", num_dims);
  Shape shape(ArrayOf(dims, num_dims, "sizes"));
  for (int64_t size : shape.dims()) {
    RF_REQUIRE(size >= kUnknownDim, "a size must be -1 or more, but is ", size);
  }
  return shape;
}

Shape ShapeOf(const int64_t* dims, int num_dims) {
  Shape shape = PartialShapeOf(dims, num_dims);
  RF_REQUIRE(shape.num_elements() >= 0, "a tensor's sizes must be known, but are ", shape);
  return shape;
}

Tensor ToTensor(const TF_Tensor* tensor) {
  const DType dtype = DTypeFromNumber(Required(tensor, "the tensor").type);
  RF_REQUIRE(tensor->is_from_core || !kObjects.contains(dtype), "a ", dtype,
             " tensor cannot be made from bytes");
  if (dtype != DType::kString) {
    RequireRoom(tensor->shape, DTypeSize(dtype), tensor->bytes);
    return Tensor(dtype, tensor->shape, tensor->buffer, tensor->data);
  }
  RequireRoom(tensor->shape, sizeof(TF_TString), tensor->bytes);
  Tensor copy(dtype, tensor->shape);
  for (int64_t i = 0; i < copy.size(); ++i) {
    const TF_TString* text = static_cast<const TF_TString*>(tensor->data) + i;
    copy.mutable_data<std::string>()[i] =
        BytesOf(TF_TString_GetDataPointer(text), TF_TString_GetSize(text));
  }
  return copy;
}

TF_Tensor* NewTensor(const Tensor& tensor) {
  const int type = static_cast<int>(tensor.dtype());
  if (type != TF_STRING) {
    return new TF_Tensor{type,
                         tensor.shape(),
                         tensor.buffer(),
                         tensor.mutable_data(),
                         size_t(tensor.bytes()),
                         /*is_from_core=*/true};
  }
  const auto buffer = MakeRef<StringsBuffer>(tensor.size());
  for (int64_t i = 0; i < tensor.size(); ++i) {
    const std::string& text = tensor.data<std::string>()[i];
    TF_TString_Copy(buffer->strings() + i, text.data(), text.size());
    if (TF_TString_GetSize(buffer->strings() + i) != text.size()) throw std::bad_alloc();
  }
  return new TF_Tensor{type, tensor.shape(), buffer, buffer->strings(),
                       tensor.size() * sizeof(TF_TString)};
}

}  // namespace rillflow::c

using namespace rillflow;
using namespace rillflow::c;

const char* TF_Version() { return "2.22.0"; }

size_t TF_DataTypeSize(TF_DataType type) { return PlainSize(NumberOf(type)); }

TF_Tensor* TF_NewTensor(TF_DataType type, const int64_t* dims, int num_dims, void* data,
                        size_t length, Deallocator deallocator, void* deallocator_arg) {
  return Guard(nullptr, [&] {
    auto buffer = MakeRef<CallersBuffer>(data, length, deallocator, deallocator_arg);
    const std::string_view bytes = BytesOf(data, length);
    const int number = NumberOf(type);
    Shape shape = ShapeOf(dims, num_dims);
    RequireRoom(shape, PlainSize(number), length);
    if (IsAligned(data) || PlainSize(number) == 0) {
      return new TF_Tensor{number, std::move(shape), std::move(buffer), data, length};
    }
    TF_Tensor* copy = NewUninitialized(number, std::move(shape), length);
    bytes.copy(static_cast<char*>(copy->data), length);
    return copy;
  });
}

TF_Tensor* TF_AllocateTensor(TF_DataType type, const int64_t* dims, int num_dims, size_t length) {
  return Guard(nullptr, [&] {
    const int number = NumberOf(type);
    Shape shape = ShapeOf(dims, num_dims);
    RequireRoom(shape, PlainSize(number), length);
    TF_Tensor* tensor = NewUninitialized(number, std::move(shape), length);
    if (number == TF_STRING) std::memset(tensor->data, 0, length);
    return tensor;
  });
}

void TF_DeleteTensor(TF_Tensor* tensor) { delete tensor; }

TF_Tensor* TF_TensorMaybeMove(TF_Tensor* tensor) {
  const Buffer* buffer = tensor->buffer.get();
  return buffer && buffer->HasOneReference() && buffer->is_private() ? tensor : nullptr;
}

TF_DataType TF_TensorType(const TF_Tensor* tensor) {
  return static_cast<TF_DataType>(tensor->type);
}

int TF_NumDims(const TF_Tensor* tensor) { return tensor->shape.rank(); }

int64_t TF_Dim(const TF_Tensor* tensor, int axis) {
  return axis >= 0 && axis < tensor->shape.rank() ? tensor->shape[axis] : -1;
}

int64_t TF_TensorElementCount(const TF_Tensor* tensor) { return tensor->shape.num_elements(); }

size_t TF_TensorByteSize(const TF_Tensor* tensor) { return tensor->bytes; }

void* TF_TensorData(const TF_Tensor* tensor) { return tensor->data; }

void TF_SetShape(TF_Tensor* tensor, const int64_t* dims, int num_dims) {
  tensor->shape = Guard(nullptr, Shape::UnknownRank(), [&] { return ShapeOf(dims, num_dims); });
}

void TF_TensorBitcastFrom(const TF_Tensor* from, TF_DataType type, TF_Tensor* to,
                          const int64_t* dims, int num_dims, TF_Status* status) {
  Guard(status, [&] {
    const size_t old_size = PlainSize(Required(from, "the source").type);
    const size_t size = PlainSize(NumberOf(type));
    RF_REQUIRE(old_size && size, "only numbers and bools can be bitcast, not the type ", from->type,
               " to the type ", NumberOf(type));
    Shape shape = ShapeOf(dims, num_dims);
    RequireRoom(from->shape, old_size, from->bytes);
    const size_t bytes = from->shape.num_elements() * old_size;
    RF_REQUIRE(ArrayBytes(shape.num_elements(), size) == bytes, "the shape ", shape, " with ", size,
               " bytes per element does not take the source's ", bytes, " bytes");
    Required(to, "the destination") = {NumberOf(type), shape, from->buffer, from->data, bytes};
  });
}

size_t TF_TensorDefaultAlignment() { return kAlignment; }

bool TF_TensorIsAligned(const TF_Tensor* tensor) { return IsAligned(tensor->data); }

void TF_TensorFromProto(const TF_Buffer* from, TF_Tensor* to, TF_Status* status) {
  Guard(status, [&] {
    const std::unique_ptr<TF_Tensor> parsed(NewTensor(ParseTensor(BytesOf(from))));
    Required(to, "the destination") = *parsed;
  });
}

void TF_StringInit(TF_TString* string) { TF_TString_Init(string); }

void TF_StringDealloc(TF_TString* string) { TF_TString_Dealloc(string); }

void TF_StringCopy(TF_TString* string, const char* bytes, size_t size) {
  TF_TString_Copy(string, bytes, size);
}

void TF_StringAssignView(TF_TString* string, const char* bytes, size_t size) {
  TF_TString_AssignView(string, bytes, size);
}

const char* TF_StringGetDataPointer(const TF_TString* string) {
  return TF_TString_GetDataPointer(string);
}

TF_TString_Type TF_StringGetType(const TF_TString* string) { return TF_TString_GetType(string); }

size_t TF_StringGetSize(const TF_TString* string) { return TF_TString_GetSize(string); }

size_t TF_StringGetCapacity(const TF_TString* string) { return TF_TString_GetCapacity(string); }
