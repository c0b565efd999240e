// A context with two CPUs, which each test gets once in sync mode and once in async mode.
#pragma once

#include "tensorflow/c/eager/c_api_experimental.h"
#include "tensorflow/c/testing/support.h"

namespace c_testing {

using Options = Owned<TFE_ContextOptions, TFE_DeleteContextOptions>;
using Handle = Owned<TFE_TensorHandle, TFE_DeleteTensorHandle>;
using Op = Owned<TFE_Op, TFE_DeleteOp>;
using Executor = Owned<TFE_Executor, TFE_DeleteExecutor>;
using Handles = std::vector<TFE_TensorHandle*>;
using Numbers = std::vector<float>;

inline constexpr char kCpu0[] = "/job:localhost/replica:0/task:0/device:CPU:0";
inline constexpr char kCpu1[] = "/job:localhost/replica:0/task:0/device:CPU:1";
inline constexpr char kCustom0[] = "/job:localhost/replica:0/task:0/device:CUSTOM:0";
inline constexpr char kCustom1[] = "/job:localhost/replica:0/task:0/device:CUSTOM:1";
inline constexpr char kMismatch[] = "Matrix size-incompatible: In[0]: [2,2], In[1]: [3,2]";

inline Options TwoCpus(bool is_async) {
  Options options = TFE_NewContextOptions();
  TFE_ContextOptionsSetConfig(options, kTwoCpus.data(), kTwoCpus.size(), Ok());
  TFE_ContextOptionsSetAsync(options, is_async);
  return options;
}

inline Handle HandleOf(const TF_Tensor* tensor) { return TFE_NewTensorHandle(tensor, Ok()); }
inline Handle Scalar(float value) { return HandleOf(Floats({}, {value})); }
inline Handle Int(int value) { return HandleOf(Ints({}, {value})); }
inline Handle Square() { return HandleOf(Floats({2, 2}, {1, 2, 3, 4})); }
inline Handle Tall() { return HandleOf(Floats({3, 2}, {1, 2, 3, 4, 5, 6})); }

inline Tensor Resolve(TFE_TensorHandle* handle, TF_Status* status = Ok()) {
  return TFE_TensorHandleResolve(handle, status);
}
inline Numbers Read(TFE_TensorHandle* handle) { return Elements(Resolve(handle)); }

inline std::string DeviceOf(TFE_TensorHandle* handle) {
  return handle ? TFE_TensorHandleDeviceName(handle, Ok()) : "";
}

inline std::string SummaryOf(TFE_TensorHandle* handle) {
  const Buffer text = TF_NewBuffer();
  TFE_TensorHandleSummarizeValue(handle, text, Ok());
  return BytesOf(text);
}

inline std::vector<Handle> ExecuteAll(TFE_Op* op, TF_Status* status = Ok()) {
  Handles outputs(8);
  int count = outputs.size();
  TFE_Execute(op, outputs.data(), &count, status);
  return {outputs.begin(), outputs.begin() + (TF_GetCode(status) == TF_OK ? count : 0)};
}

// The first output, if there is one.
inline Handle Execute(TFE_Op* op, TF_Status* status = Ok()) {
  std::vector<Handle> outputs = ExecuteAll(op, status);
  return outputs.empty() ? Handle() : std::move(outputs[0]);
}

// A field of a serialized message that holds a string or another message.
inline std::string Field(int number, std::string bytes) {
  std::string field(1, number << 3 | 2);
  size_t length = bytes.size();
  for (; length >= 128; length >>= 7) field += static_cast<char>(length | 128);
  return field + static_cast<char>(length) + bytes;
}

class Eager : public testing::TestWithParam<bool> {
 protected:
  bool is_async() const { return GetParam(); }

  Op NewOp(const char* name, Handles inputs = {}, const char* device = "") {
    Op op = TFE_NewOp(context, name, Ok());
    TFE_OpSetDevice(op, device, Ok());
    for (TFE_TensorHandle* input : inputs) TFE_OpAddInput(op, input, Ok());
    return op;
  }

  Handle Call(const char* name, Handles inputs, const char* device = "", TF_Status* status = Ok()) {
    return Execute(NewOp(name, inputs, device), status);
  }

  Handle CopyTo(const char* device, TFE_TensorHandle* handle, TF_Status* status = Ok()) {
    return TFE_TensorHandleCopyToDevice(handle, context, device, status);
  }

  Handle NewVariable(TFE_TensorHandle* scalar, const char* device, std::string shared_name = "") {
    const Op op = NewOp("VarHandleOp", {}, device);
    TFE_OpSetAttrType(op, "dtype", TF_FLOAT);
    TFE_OpSetAttrShape(op, "shape", nullptr, 0, Ok());
    TFE_OpSetAttrString(op, "shared_name", shared_name.data(), shared_name.size());
    Handle variable = Execute(op);
    if (scalar) Call("AssignVariableOp", {variable, scalar}, device);
    return variable;
  }

  Handle ReadVariable(TFE_TensorHandle* variable) {
    const Op op = NewOp("ReadVariableOp", {variable});
    TFE_OpSetAttrType(op, "dtype", TF_FLOAT);
    return Execute(op);
  }

  // A sum over a group of two.
  Op NewAllReduce(Handles inputs, const char* device) {
    Op op = NewOp("CollectiveReduce", inputs, device);
    for (auto key : {"group_size", "group_key", "instance_key"}) TFE_OpSetAttrInt(op, key, 2);
    TFE_OpSetAttrString(op, "merge_op", "Add", 3);
    TFE_OpSetAttrString(op, "final_op", "Id", 2);
    TFE_OpSetAttrIntList(op, "subdiv_offsets", nullptr, 0);
    return op;
  }

  // Adds `name`(x: float) -> y: float, where y = `op`(x), whose output is named y too.
  void AddFunction(std::string name, std::string op, TF_Status* status = Ok()) {
    const std::string is_float = "\x18\x01";
    const std::string signature =
        Field(1, name) + Field(2, Field(1, "x") + is_float) + Field(3, Field(1, "y") + is_float);
    const std::string node = Field(1, "node") + Field(2, op) + Field(3, "x") +
                             Field(5, Field(1, "T") + Field(2, "\x30\x01"));
    const std::string bytes =
        Field(1, signature) + Field(3, node) + Field(4, Field(1, "y") + Field(2, "node:y:0"));
    TFE_ContextAddFunctionDef(context, bytes.data(), bytes.size(), status);
  }

  Owned<TFE_Context, TFE_DeleteContext> context = TFE_NewContext(TwoCpus(is_async()), Ok());
};

}  // namespace c_testing
