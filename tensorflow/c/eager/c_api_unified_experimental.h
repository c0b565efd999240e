// One way of writing a model, which runs at once in an eager context and is recorded in a tracing
// one.
#pragma once

#include "tensorflow/c/eager/c_api.h"

TF_BEGIN_DECLARATIONS

typedef struct TF_ExecutionContext TF_ExecutionContext;
typedef struct TF_AbstractTensor TF_AbstractTensor;
typedef struct TF_AbstractOp TF_AbstractOp;
typedef struct TF_AbstractFunction TF_AbstractFunction;
// It does not own its tensors: the caller deletes each one that an op has put in it.
typedef struct TF_OutputList TF_OutputList;

// A size or a rank of -1 is unknown.
typedef struct TF_Shape {
  int num_dims;
  int64_t* dim_sizes;
} TF_Shape;

// Takes "graphdef" or "mlir". Both trace the same way here, and neither needs to be chosen.
TF_CAPI_EXPORT void TF_SetTracingImplementation(const char* name, TF_Status* status);

TF_CAPI_EXPORT TF_ExecutionContext* TF_NewEagerExecutionContext(TFE_ContextOptions* options,
                                                                TF_Status* status);
// A tracing context.
TF_CAPI_EXPORT TF_ExecutionContext* TF_CreateFunction(const char* name, TF_Status* status);
TF_CAPI_EXPORT void TF_DeleteExecutionContext(TF_ExecutionContext* context);
// Borrowed from an eager context.
TF_CAPI_EXPORT TFE_Context* TF_ExecutionContextGetTFEContext(TF_ExecutionContext* context,
                                                             TF_Status* status);

TF_CAPI_EXPORT TF_AbstractTensor* TF_AddFunctionParameter(TF_ExecutionContext* context,
                                                          TF_DataType type, TF_Shape shape,
                                                          TF_Status* status);
// Deletes the tracing context, unless it fails.
TF_CAPI_EXPORT TF_AbstractFunction* TF_FinalizeFunction(TF_ExecutionContext* context,
                                                        TF_OutputList* outputs, TF_Status* status);
TF_CAPI_EXPORT void TF_DeleteAbstractFunction(TF_AbstractFunction* function);
// Makes the function's name a type of op, in a context of either kind.
TF_CAPI_EXPORT void TF_ExecutionContextRegisterFunction(TF_ExecutionContext* context,
                                                        TF_AbstractFunction* function,
                                                        TF_Status* status);

// Takes over the handle.
TF_CAPI_EXPORT TF_AbstractTensor* TF_CreateAbstractTensorFromEagerTensor(TFE_TensorHandle* handle,
                                                                         TF_Status* status);
// Borrowed from the tensor.
TF_CAPI_EXPORT TFE_TensorHandle* TF_AbstractTensorGetEagerTensor(TF_AbstractTensor* tensor,
                                                                 TF_Status* status);
TF_CAPI_EXPORT void TF_DeleteAbstractTensor(TF_AbstractTensor* tensor);

TF_CAPI_EXPORT TF_AbstractOp* TF_NewAbstractOp(TF_ExecutionContext* context);
TF_CAPI_EXPORT void TF_DeleteAbstractOp(TF_AbstractOp* op);
// The type comes first. While tracing, it and the node's name can each be set once.
TF_CAPI_EXPORT void TF_AbstractOpSetOpType(TF_AbstractOp* op, const char* type, TF_Status* status);
TF_CAPI_EXPORT void TF_AbstractOpSetOpName(TF_AbstractOp* op, const char* name, TF_Status* status);
TF_CAPI_EXPORT void TF_AbstractOpSetAttrType(TF_AbstractOp* op, const char* name, TF_DataType value,
                                             TF_Status* status);
// Runs the op or adds a node, and replaces the list's tensors by its outputs.
TF_CAPI_EXPORT void TF_ExecuteOperation(TF_AbstractOp* op, int count,
                                        TF_AbstractTensor* const* inputs, TF_OutputList* outputs,
                                        TF_Status* status);

TF_CAPI_EXPORT TF_OutputList* TF_NewOutputList(void);
TF_CAPI_EXPORT void TF_DeleteOutputList(TF_OutputList* list);
// Optional. An op with more outputs fails.
TF_CAPI_EXPORT void TF_OutputListSetNumOutputs(TF_OutputList* list, int count, TF_Status* status);
TF_CAPI_EXPORT int TF_OutputListNumOutputs(TF_OutputList* list);
// Null if there is none.
TF_CAPI_EXPORT TF_AbstractTensor* TF_OutputListGet(TF_OutputList* list, int index);
TF_CAPI_EXPORT void TF_OutputListPushBack(TF_OutputList* list, TF_AbstractTensor* tensor,
                                          TF_Status* status);

TF_END_DECLARATIONS
