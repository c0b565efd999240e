// Kernels for the ops that ops.h defines. Those for the device type "CPU" are the ones that run.
#pragma once

#include "tensorflow/c/c_api.h"

TF_BEGIN_DECLARATIONS

typedef struct TF_KernelBuilder TF_KernelBuilder;
typedef struct TF_OpKernelConstruction TF_OpKernelConstruction;
typedef struct TF_OpKernelContext TF_OpKernelContext;
typedef struct TF_AsyncOpKernelDoneCallback TF_AsyncOpKernelDoneCallback;
typedef struct SP_Stream_st* SP_Stream;

// A plugin may define this. TF_LoadLibrary calls it unless loading has registered kernels already.
TF_CAPI_EXPORT void TF_InitKernel(void);

// `create` makes the state that `compute` and `destroy` get, once for a node of a graph or, in
// eager mode, for uses with equal attributes. Both may be null. `compute` may run on several
// threads.
TF_CAPI_EXPORT TF_KernelBuilder* TF_NewKernelBuilder(const char* op, const char* device_type,
                                                     void* (*create)(TF_OpKernelConstruction*),
                                                     void (*compute)(void*, TF_OpKernelContext*),
                                                     void (*destroy)(void*));
// The op is over once some thread has passed `done` to TF_RunAsyncOpKernelDoneCallback.
TF_CAPI_EXPORT TF_KernelBuilder* TF_NewAsyncKernelBuilder(
    const char* op, const char* device_type, void* (*create)(TF_OpKernelConstruction*),
    void (*compute)(void*, TF_OpKernelContext*, TF_AsyncOpKernelDoneCallback* done),
    void (*destroy)(void*));
TF_CAPI_EXPORT void TF_RunAsyncOpKernelDoneCallback(TF_AsyncOpKernelDoneCallback* done);

TF_CAPI_EXPORT void TF_KernelBuilder_TypeConstraint(TF_KernelBuilder* builder,
                                                    const char* attribute, TF_DataType type,
                                                    TF_Status* status);
TF_CAPI_EXPORT void TF_KernelBuilder_HostMemory(TF_KernelBuilder* builder, const char* argument);
// Of the kernels that fit, that with the highest priority runs.
TF_CAPI_EXPORT void TF_KernelBuilder_Priority(TF_KernelBuilder* builder, int32_t priority);
// The kernel then fits only an eager op whose attribute "_kernel" is `label`.
TF_CAPI_EXPORT void TF_KernelBuilder_Label(TF_KernelBuilder* builder, const char* label);
// Frees the builder. The op may be registered before or after.
TF_CAPI_EXPORT void TF_RegisterKernelBuilder(const char* name, TF_KernelBuilder* builder,
                                             TF_Status* status);
// For a builder that is not to be registered.
TF_CAPI_EXPORT void TF_DeleteKernelBuilder(TF_KernelBuilder* builder);

// For `create`. The getters are as those of tf_operation.h.
TF_CAPI_EXPORT void TF_OpKernelConstruction_Failure(TF_OpKernelConstruction* context,
                                                    TF_Status* status);
// The op's name, which also stands for that of the node.
TF_CAPI_EXPORT TF_StringView TF_OpKernelConstruction_GetName(TF_OpKernelConstruction* context);
TF_CAPI_EXPORT TF_Buffer* TF_OpKernelConstruction_GetNodeDef(TF_OpKernelConstruction* context,
                                                             TF_Status* status);
TF_CAPI_EXPORT bool TF_OpKernelConstruction_HasAttr(TF_OpKernelConstruction* context,
                                                    const char* name, TF_Status* status);
TF_CAPI_EXPORT void TF_OpKernelConstruction_GetAttrSize(TF_OpKernelConstruction* context,
                                                        const char* name, int32_t* list_size,
                                                        int32_t* total_size, TF_Status* status);
TF_CAPI_EXPORT void TF_OpKernelConstruction_GetAttrType(TF_OpKernelConstruction* context,
                                                        const char* name, TF_DataType* value,
                                                        TF_Status* status);
TF_CAPI_EXPORT void TF_OpKernelConstruction_GetAttrInt32(TF_OpKernelConstruction* context,
                                                         const char* name, int32_t* value,
                                                         TF_Status* status);
TF_CAPI_EXPORT void TF_OpKernelConstruction_GetAttrInt64(TF_OpKernelConstruction* context,
                                                         const char* name, int64_t* value,
                                                         TF_Status* status);
TF_CAPI_EXPORT void TF_OpKernelConstruction_GetAttrFloat(TF_OpKernelConstruction* context,
                                                         const char* name, float* value,
                                                         TF_Status* status);
TF_CAPI_EXPORT void TF_OpKernelConstruction_GetAttrBool(TF_OpKernelConstruction* context,
                                                        const char* name, TF_Bool* value,
                                                        TF_Status* status);
TF_CAPI_EXPORT void TF_OpKernelConstruction_GetAttrString(TF_OpKernelConstruction* context,
                                                          const char* name, char* value,
                                                          size_t room, TF_Status* status);
TF_CAPI_EXPORT void TF_OpKernelConstruction_GetAttrTensor(TF_OpKernelConstruction* context,
                                                          const char* name, TF_Tensor** value,
                                                          TF_Status* status);
// A serialized NameAttrList.
TF_CAPI_EXPORT TF_Buffer* TF_OpKernelConstruction_GetAttrFunction(TF_OpKernelConstruction* context,
                                                                  const char* name,
                                                                  TF_Status* status);
TF_CAPI_EXPORT void TF_OpKernelConstruction_GetAttrTypeList(TF_OpKernelConstruction* context,
                                                            const char* name, TF_DataType* values,
                                                            int room, TF_Status* status);
TF_CAPI_EXPORT void TF_OpKernelConstruction_GetAttrInt32List(TF_OpKernelConstruction* context,
                                                             const char* name, int32_t* values,
                                                             int room, TF_Status* status);
TF_CAPI_EXPORT void TF_OpKernelConstruction_GetAttrInt64List(TF_OpKernelConstruction* context,
                                                             const char* name, int64_t* values,
                                                             int room, TF_Status* status);
TF_CAPI_EXPORT void TF_OpKernelConstruction_GetAttrFloatList(TF_OpKernelConstruction* context,
                                                             const char* name, float* values,
                                                             int room, TF_Status* status);
TF_CAPI_EXPORT void TF_OpKernelConstruction_GetAttrBoolList(TF_OpKernelConstruction* context,
                                                            const char* name, TF_Bool* values,
                                                            int room, TF_Status* status);
TF_CAPI_EXPORT void TF_OpKernelConstruction_GetAttrStringList(TF_OpKernelConstruction* context,
                                                              const char* name, char** values,
                                                              size_t* lengths, int room,
                                                              void* storage, size_t storage_size,
                                                              TF_Status* status);
TF_CAPI_EXPORT void TF_OpKernelConstruction_GetAttrTensorList(TF_OpKernelConstruction* context,
                                                              const char* name, TF_Tensor** values,
                                                              int room, TF_Status* status);

// For `compute`, which deletes every tensor that it is given. It may keep inputs and temporaries
// between calls if the op is stateful, and otherwise only temporaries.
TF_CAPI_EXPORT void TF_OpKernelContext_Failure(TF_OpKernelContext* context, TF_Status* status);
TF_CAPI_EXPORT int TF_NumInputs(TF_OpKernelContext* context);
TF_CAPI_EXPORT int TF_NumOutputs(TF_OpKernelContext* context);
TF_CAPI_EXPORT TF_DataType TF_InputDatatype(TF_OpKernelContext* context, int index);
TF_CAPI_EXPORT TF_DataType TF_ExpectedOutputDataType(TF_OpKernelContext* context, int index);
TF_CAPI_EXPORT void TF_GetInput(TF_OpKernelContext* context, int index, TF_Tensor** tensor,
                                TF_Status* status);

typedef struct {
  size_t struct_size;
  void* priv;
  int start;
  int stop;
  TF_Status* status;
} TF_InputRange_Args;
#define TF_InputRange_Args_STRUCT_SIZE TF_OFFSET_OF_END(TF_InputRange_Args, status)
// The inputs from `start` up to `stop` are those of the named argument.
TF_CAPI_EXPORT void TF_InputRange(TF_OpKernelContext* context, const char* name,
                                  TF_InputRange_Args* range);

// The tensor is the output's own memory, so nothing more is needed to set it.
TF_CAPI_EXPORT TF_Tensor* TF_AllocateOutput(TF_OpKernelContext* context, int index,
                                            TF_DataType type, const int64_t* dims, int num_dims,
                                            size_t length, TF_Status* status);
// It always allocates, so `*forwarded_input` becomes -1.
TF_CAPI_EXPORT TF_Tensor* TF_ForwardInputOrAllocateOutput(TF_OpKernelContext* context,
                                                          const int* candidates, int num_candidates,
                                                          int index, const int64_t* dims,
                                                          int num_dims, int* forwarded_input,
                                                          TF_Status* status);
TF_CAPI_EXPORT void TF_SetOutput(TF_OpKernelContext* context, int index, const TF_Tensor* tensor,
                                 TF_Status* status);
TF_CAPI_EXPORT TF_Tensor* TF_GetMutableOutput(TF_OpKernelContext* context, int index,
                                              TF_Status* status);
TF_CAPI_EXPORT TF_Tensor* TF_AllocateTemp(TF_OpKernelContext* context, TF_DataType type,
                                          const int64_t* dims, int num_dims,
                                          TF_AllocatorAttributes* attributes, TF_Status* status);
// The op is not over until each increment has had its decrement.
TF_CAPI_EXPORT void TF_IncNumDeferredOps(TF_OpKernelContext* context);
TF_CAPI_EXPORT void TF_DecNumDeferredOps(TF_OpKernelContext* context);

// Kernels run on CPU:0, which has host memory only and no stream, and outside TensorFlow 1's
// frames.
TF_CAPI_EXPORT bool TF_IsHostMemoryInput(TF_OpKernelContext* context, int index, TF_Status* status);
TF_CAPI_EXPORT bool TF_IsHostMemoryOutput(TF_OpKernelContext* context, int index,
                                          TF_Status* status);
TF_CAPI_EXPORT SP_Stream TF_GetStream(TF_OpKernelContext* context, TF_Status* status);
TF_CAPI_EXPORT int TF_GetDeviceId(TF_OpKernelContext* context);
TF_CAPI_EXPORT TF_StringView TF_GetDeviceName(TF_OpKernelContext* context);
TF_CAPI_EXPORT uint64_t TF_GetFrameId(TF_OpKernelContext* context);
TF_CAPI_EXPORT int64_t TF_GetIterId(TF_OpKernelContext* context);
// Each call of a kernel is a step of its own.
TF_CAPI_EXPORT int64_t TF_StepId(TF_OpKernelContext* context);
TF_CAPI_EXPORT int64_t TF_GetStepId(TF_OpKernelContext* context);
TF_CAPI_EXPORT int TF_GetGraphDefVersion(TF_OpKernelContext* context);
TF_CAPI_EXPORT TF_StringView TF_GetOpKernelName(TF_OpKernelContext* context);

TF_END_DECLARATIONS
