// The unified API. An abstract tensor is a handle, whose value is symbolic while tracing.
#include "tensorflow/c/basics/tensor.h"
#include "tensorflow/c/eager/c_api_unified_experimental.h"
#include "tensorflow/c/eager/internal/op.h"
#include "tensorflow/core/runtime/tracer.h"

using namespace rillflow;
using namespace rillflow::c;

struct TF_ExecutionContext {
  // While tracing, it only holds the registered functions.
  Ref<TFE_Context> eager;
  // Null in eager mode.
  Ref<Tracer> tracer;
};

struct TF_AbstractOp {
  TFE_Op op;
  Ref<Tracer> tracer;
  std::optional<std::string> node_name;
};

struct TF_AbstractFunction {
  TF_Function written;
};

struct TF_OutputList {
  std::vector<TF_AbstractTensor*> tensors;
  // -1 if it was not set.
  int room = -1;
};

namespace {

constexpr int kMostOutputs = 1 << 20;

TFE_TensorHandle* AsHandle(TF_AbstractTensor* tensor) {
  return reinterpret_cast<TFE_TensorHandle*>(tensor);
}
TF_AbstractTensor* AsTensor(TFE_TensorHandle* handle) {
  return reinterpret_cast<TF_AbstractTensor*>(handle);
}

TF_AbstractTensor* NewSymbolic(const Value& value) {
  return AsTensor(new TFE_TensorHandle(value, nullptr));
}

Tracer& TracerOf(TF_ExecutionContext* context) {
  RF_REQUIRE(Required(context, "the context").tracer,
             "this needs a tracing context, not an eager one");
  return *context->tracer;
}

Values ValuesOf(const Tracer& tracer, std::span<TF_AbstractTensor* const> tensors) {
  Values values;
  for (TF_AbstractTensor* tensor : tensors) {
    values.push_back(ValueOf(AsHandle(tensor)));
    RF_REQUIRE(values.back().graph() == tracer.graph(), "tensor ", values.size() - 1,
               " is not of the function '", tracer.graph()->name(), "', which captures no others");
  }
  return values;
}

TFE_TensorHandle* EagerHandle(TF_AbstractTensor* tensor) {
  RF_REQUIRE(!ValueOf(AsHandle(tensor)).is_symbolic(), "a traced tensor has no eager value");
  return AsHandle(tensor);
}

std::vector<TF_AbstractTensor*> Trace(TF_AbstractOp& abstract,
                                      std::span<TF_AbstractTensor* const> inputs, int room) {
  const TraceScope scope(abstract.tracer);
  const Values results =
      abstract.op.Apply(ValuesOf(*abstract.tracer, inputs), abstract.node_name.value_or(""));
  RF_REQUIRE(room < 0 || results.size() <= room, abstract.op.name, " has ", results.size(),
             " outputs, but the list was set to ", room);
  std::vector<TF_AbstractTensor*> outputs;
  for (const Value& result : results) outputs.push_back(NewSymbolic(result));
  return outputs;
}

std::vector<TF_AbstractTensor*> RunEagerly(TFE_Op& op, std::span<TF_AbstractTensor* const> inputs,
                                           int room) {
  op.inputs.clear();
  for (TF_AbstractTensor* input : inputs) op.AddInput(EagerHandle(input));
  std::vector<TFE_TensorHandle*> handles(room >= 0 ? room : op.MostOutputs());
  handles.resize(op.Execute(handles));
  std::vector<TF_AbstractTensor*> outputs;
  for (TFE_TensorHandle* handle : handles) outputs.push_back(AsTensor(handle));
  return outputs;
}

}  // namespace

void TF_SetTracingImplementation(const char* name, TF_Status* status) {
  Guard(status, [&] {
    const std::string_view wanted = RequiredText(name, "the name");
    RF_REQUIRE(wanted == "graphdef" || wanted == "mlir",
               "the tracing implementation must be graphdef or mlir, not '", wanted, "'");
  });
}

TF_ExecutionContext* TF_NewEagerExecutionContext(TFE_ContextOptions* options, TF_Status* status) {
  const auto eager = Ref<TFE_Context>::Adopt(TFE_NewContext(options, status));
  return eager ? Guard(status, [&] { return new TF_ExecutionContext{eager}; }) : nullptr;
}

TF_ExecutionContext* TF_CreateFunction(const char* name, TF_Status* status) {
  return Guard(status, [&] {
    RF_REQUIRE(name && *name, "a function needs a name");
    return new TF_ExecutionContext{MakeRef<TFE_Context>(), MakeRef<Tracer>(MakeRef<Graph>(name))};
  });
}

void TF_DeleteExecutionContext(TF_ExecutionContext* context) {
  if (context) TFE_DeleteContext(context->eager.release());
  delete context;
}

TFE_Context* TF_ExecutionContextGetTFEContext(TF_ExecutionContext* context, TF_Status* status) {
  return Guard(status, [&] {
    RF_REQUIRE(!Required(context, "the context").tracer, "a tracing context has no eager one");
    return context->eager.get();
  });
}

TF_AbstractTensor* TF_AddFunctionParameter(TF_ExecutionContext* context, TF_DataType type,
                                           TF_Shape shape, TF_Status* status) {
  return Guard(status, [&] {
    const TensorType parameter = {ToDType(type), PartialShapeOf(shape.dim_sizes, shape.num_dims)};
    return NewSymbolic(TracerOf(context).AddInput(parameter));
  });
}

TF_AbstractFunction* TF_FinalizeFunction(TF_ExecutionContext* context, TF_OutputList* outputs,
                                         TF_Status* status) {
  return Guard(status, [&] {
    Tracer& tracer = TracerOf(context);
    const std::string& name = tracer.graph()->name();
    const Values results = ValuesOf(tracer, Required(outputs, "the outputs").tensors);
    auto* function = new TF_AbstractFunction{TF_Function::Of(tracer.Finish(name, results), name)};
    TF_DeleteExecutionContext(context);
    return function;
  });
}

void TF_DeleteAbstractFunction(TF_AbstractFunction* function) { delete function; }

void TF_ExecutionContextRegisterFunction(TF_ExecutionContext* context,
                                         TF_AbstractFunction* function, TF_Status* status) {
  Guard(status, [&] {
    Required(context, "the context")
        .eager->functions.Add(Required(function, "the function").written);
  });
}

TF_AbstractTensor* TF_CreateAbstractTensorFromEagerTensor(TFE_TensorHandle* handle,
                                                          TF_Status* status) {
  return Guard(status, [&] { return AsTensor(EagerHandle(AsTensor(handle))); });
}

TFE_TensorHandle* TF_AbstractTensorGetEagerTensor(TF_AbstractTensor* tensor, TF_Status* status) {
  return Guard(status, [&] { return EagerHandle(tensor); });
}

void TF_DeleteAbstractTensor(TF_AbstractTensor* tensor) {
  TFE_DeleteTensorHandle(AsHandle(tensor));
}

TF_AbstractOp* TF_NewAbstractOp(TF_ExecutionContext* context) {
  return Guard(nullptr, [&] {
    return new TF_AbstractOp{TFE_Op(*Required(context, "the context").eager), context->tracer};
  });
}

void TF_DeleteAbstractOp(TF_AbstractOp* op) { delete op; }

void TF_AbstractOpSetOpType(TF_AbstractOp* op, const char* type, TF_Status* status) {
  Guard(status, [&] {
    if (Required(op, "the op").tracer && op->op.definition) {
      Throw(Code::kFailedPrecondition, "the op has the type ", op->op.name, " already");
    }
    op->op.Reset(RequiredText(type, "the type"));
  });
}

void TF_AbstractOpSetOpName(TF_AbstractOp* op, const char* name, TF_Status* status) {
  Guard(status, [&] {
    if (Required(op, "the op").tracer && op->node_name) {
      Throw(Code::kFailedPrecondition, "the op has the name ", *op->node_name, " already");
    }
    op->node_name = RequiredText(name, "the name");
  });
}

void TF_AbstractOpSetAttrType(TF_AbstractOp* op, const char* name, TF_DataType value,
                              TF_Status* status) {
  Guard(status, [&] {
    Usable(&Required(op, "the op").op).SetAttr(RequiredText(name, "the name"), ToDType(value));
  });
}

void TF_ExecuteOperation(TF_AbstractOp* op, int count, TF_AbstractTensor* const* inputs,
                         TF_OutputList* outputs, TF_Status* status) {
  Guard(status, [&] {
    Usable(&Required(op, "the op").op).context->RequireOpen();
    const auto given = ArrayOf(inputs, count, "inputs");
    const int room = Required(outputs, "the outputs").room;
    outputs->tensors = op->tracer ? Trace(*op, given, room) : RunEagerly(op->op, given, room);
  });
}

TF_OutputList* TF_NewOutputList() { return new (std::nothrow) TF_OutputList; }

void TF_DeleteOutputList(TF_OutputList* list) { delete list; }

void TF_OutputListSetNumOutputs(TF_OutputList* list, int count, TF_Status* status) {
  Guard(status, [&] {
    RF_REQUIRE(count >= 0 && count <= kMostOutputs, "a list has 0 to ", kMostOutputs,
               " outputs, not ", count);
    Required(list, "the list").tensors.assign(count, nullptr);
    list->room = count;
  });
}

int TF_OutputListNumOutputs(TF_OutputList* list) { return list ? list->tensors.size() : 0; }

TF_AbstractTensor* TF_OutputListGet(TF_OutputList* list, int index) {
  return index >= 0 && index < TF_OutputListNumOutputs(list) ? list->tensors[index] : nullptr;
}

void TF_OutputListPushBack(TF_OutputList* list, TF_AbstractTensor* tensor, TF_Status* status) {
  Guard(status, [&] {
    ValueOf(AsHandle(tensor));
    Required(list, "the list").tensors.push_back(tensor);
  });
}
