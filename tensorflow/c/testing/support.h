// What the tests of the C API share.
#pragma once

#include <gtest/gtest.h>

#include <cstring>
#include <memory>
#include <string>
#include <vector>

#include "tensorflow/c/c_api.h"

namespace c_testing {

template <auto kDelete>
struct Deleter {
  template <typename T>
  void operator()(T* object) const {
    kDelete(object);
  }
};

// Frees an object of the C API, and converts to its pointer.
template <typename T, auto kDelete>
struct Owned : std::unique_ptr<T, Deleter<kDelete>> {
  Owned(T* object = nullptr) : std::unique_ptr<T, Deleter<kDelete>>(object) {}
  operator T*() const { return this->get(); }
};

using Tensor = Owned<TF_Tensor, TF_DeleteTensor>;
using Buffer = Owned<TF_Buffer, TF_DeleteBuffer>;
using Function = Owned<TF_Function, TF_DeleteFunction>;
using DeviceList = Owned<TF_DeviceList, TF_DeleteDeviceList>;

// As an argument, `Ok()` fails the test unless the call succeeds, and `Fails(code, text)` unless it
// gives that code and a message with that text.
class Fails {
 public:
  Fails(TF_Code code, std::string text = "", const char* file = __builtin_FILE(),
        int line = __builtin_LINE())
      : code_(code), text_(std::move(text)), file_(file), line_(line) {}
  ~Fails() {
    const std::string message = TF_Message(status_);
    if (TF_GetCode(status_) == code_ && message.find(text_) != message.npos) return;
    ADD_FAILURE_AT(file_, line_) << "expected the code " << code_ << " and '" << text_
                                 << "', but got " << TF_GetCode(status_) << ": " << message;
  }
  operator TF_Status*() const { return status_; }

 private:
  Owned<TF_Status, TF_DeleteStatus> status_ = TF_NewStatus();
  TF_Code code_;
  std::string text_;
  const char* file_;
  int line_;
};

inline Fails Ok(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
  return Fails(TF_OK, "", file, line);
}

template <typename T>
Tensor MakeTensor(TF_DataType type, std::vector<int64_t> dims, const std::vector<T>& values) {
  const size_t bytes = values.size() * sizeof(T);
  Tensor tensor = TF_AllocateTensor(type, dims.data(), dims.size(), bytes);
  if (bytes) std::memcpy(TF_TensorData(tensor), values.data(), bytes);
  return tensor;
}

inline Tensor Floats(std::vector<int64_t> dims, std::vector<float> values) {
  return MakeTensor(TF_FLOAT, dims, values);
}

inline Tensor Ints(std::vector<int64_t> dims, std::vector<int32_t> values) {
  return MakeTensor(TF_INT32, dims, values);
}

// A scalar that views `text`, which must outlive it.
inline Tensor Text(std::string_view text) {
  Tensor tensor = TF_AllocateTensor(TF_STRING, nullptr, 0, sizeof(TF_TString));
  TF_StringAssignView(static_cast<TF_TString*>(TF_TensorData(tensor)), text.data(), text.size());
  return tensor;
}

// These are empty for a null tensor.
template <typename T = float>
std::vector<T> Elements(const TF_Tensor* tensor) {
  if (!tensor) return {};
  const T* data = static_cast<const T*>(TF_TensorData(tensor));
  return {data, data + TF_TensorElementCount(tensor)};
}

inline std::string TextOf(const TF_Tensor* tensor) {
  if (!tensor) return {};
  const auto* text = static_cast<const TF_TString*>(TF_TensorData(tensor));
  return {TF_StringGetDataPointer(text), TF_StringGetSize(text)};
}

inline std::vector<int64_t> DimsOf(const TF_Tensor* tensor) {
  std::vector<int64_t> dims;
  for (int i = 0; tensor && i < TF_NumDims(tensor); ++i) dims.push_back(TF_Dim(tensor, i));
  return dims;
}

inline std::string BytesOf(const TF_Buffer* buffer) {
  return {static_cast<const char*>(buffer->data), buffer->length};
}

// A serialized ConfigProto that asks for two logical CPUs.
inline constexpr std::string_view kTwoCpus =
    "\x0a\x07\x0a\x03"
    "CPU\x10\x02";

}  // namespace c_testing
