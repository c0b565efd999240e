// Building and running graphs in few words.
#pragma once

#include <functional>

#include "tensorflow/c/c_api_experimental.h"
#include "tensorflow/c/testing/support.h"

inline bool operator==(TF_Output a, TF_Output b) { return a.oper == b.oper && a.index == b.index; }

namespace c_testing {

using Numbers = std::vector<float>;
using Sizes = std::vector<int64_t>;
using Outputs = std::vector<TF_Output>;
using Description = TF_OperationDescription*;
using Setter = std::function<void(Description)>;
using ImportOptions = Owned<TF_ImportGraphDefOptions, TF_DeleteImportGraphDefOptions>;
using SessionOptions = Owned<TF_SessionOptions, TF_DeleteSessionOptions>;

// Adds to a graph that it does not own.
struct Builder {
  operator TF_Graph*() const { return graph; }

  TF_Output Op(const char* type, Outputs inputs, Setter set = {}, std::string name = "",
               TF_Status* status = Ok()) {
    static int count = 0;
    if (name.empty()) name = type + ("_" + std::to_string(count++));
    Description description = TF_NewOperation(graph, type, name.c_str());
    for (TF_Output input : inputs) TF_AddInput(description, input);
    if (set) set(description);
    return {TF_FinishOperation(description, status), 0};
  }

  static Setter Typed(TF_DataType type, Sizes dims = {}, bool has_shape = false) {
    return [=](Description description) {
      TF_SetAttrType(description, "dtype", type);
      if (has_shape) TF_SetAttrShape(description, "shape", dims.data(), dims.size());
    };
  }

  TF_Output Input(std::string name = "", TF_DataType type = TF_FLOAT) {
    return Op("Placeholder", {}, Typed(type), name);
  }

  TF_Output Constant(const Tensor& value, std::string name = "") {
    auto set = [&](Description description) {
      TF_SetAttrType(description, "dtype", TF_TensorType(value));
      TF_SetAttrTensor(description, "value", value, Ok());
    };
    return Op("Const", {}, set, name);
  }

  TF_Output Number(float value, std::string name = "") {
    return Constant(Floats({}, {value}), name);
  }
  TF_Output Variable(const char* type = "VarHandleOp") {
    return Op(type, {}, Typed(TF_FLOAT, {}, true));
  }
  TF_Output Read(TF_Output handle) { return Op("ReadVariableOp", {handle}, Typed(TF_FLOAT)); }
  TF_Output Named(const char* name) { return {TF_GraphOperationByName(graph, name), 0}; }

  Sizes ShapeOf(TF_Output output) {
    Sizes dims(TF_GraphGetTensorNumDims(graph, output, Ok()));
    TF_GraphGetTensorShape(graph, output, dims.data(), dims.size(), Ok());
    return dims;
  }

  Outputs Gradients(Outputs y, Outputs x, const char* prefix = nullptr, TF_Output* seeds = nullptr,
                    TF_Status* status = Ok()) {
    Outputs results(x.size());
    TF_AddGradientsWithPrefix(graph, prefix, y.data(), y.size(), x.data(), x.size(), seeds, status,
                              results.data());
    return results;
  }

  Function ToFunction(const char* name, Outputs inputs, Outputs outputs, TF_Status* status = Ok()) {
    return TF_GraphToFunction(graph, name, 0, -1, nullptr, inputs.size(), inputs.data(),
                              outputs.size(), outputs.data(), nullptr, nullptr, nullptr, status);
  }

  Buffer Serialize() {
    Buffer buffer = TF_NewBuffer();
    TF_GraphToGraphDef(graph, buffer, Ok());
    return buffer;
  }

  int size() {
    size_t position = 0;
    while (TF_GraphNextOperation(graph, &position)) continue;
    return position;
  }

  TF_Graph* graph;
};

struct Graph : Builder {
  Graph() : Builder{TF_NewGraph()} {}
  Graph(const Graph&) = delete;
  ~Graph() { TF_DeleteGraph(graph); }
};

class Session {
 public:
  explicit Session(TF_Graph* graph, std::string_view config = "") {
    const SessionOptions options = TF_NewSessionOptions();
    TF_SetConfig(options, config.data(), config.size(), Ok());
    session_ = TF_NewSession(graph, options, Ok());
  }
  Session(const Session&) = delete;
  ~Session() { TF_DeleteSession(session_, Ok()); }
  operator TF_Session*() const { return session_; }

  Tensor Fetch(TF_Output output, Outputs inputs = {}, std::vector<TF_Tensor*> values = {},
               TF_Status* status = Ok()) {
    TF_Tensor* result;
    TF_SessionRun(session_, nullptr, inputs.data(), values.data(), inputs.size(), &output, &result,
                  1, nullptr, 0, nullptr, status);
    return result;
  }

  Numbers Get(TF_Output output) { return Elements(Fetch(output)); }
  Numbers Get(TF_Output output, TF_Output input, float value) {
    return Elements(Fetch(output, {input}, {Floats({}, {value})}));
  }

  void Run(TF_Output target, Outputs inputs = {}, std::vector<TF_Tensor*> values = {}) {
    TF_SessionRun(session_, nullptr, inputs.data(), values.data(), inputs.size(), nullptr, nullptr,
                  0, &target.oper, 1, nullptr, Ok());
  }

 private:
  TF_Session* session_;
};

}  // namespace c_testing
