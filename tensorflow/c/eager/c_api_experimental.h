// More of the eager API: executors, cancellation, custom devices and metrics.
#pragma once

#include <stdbool.h>

#include "tensorflow/c/eager/c_api.h"
#include "tensorflow/c/eager/tfe_custom_device.h"
#include "tensorflow/c/eager/tfe_monitoring.h"

TF_BEGIN_DECLARATIONS

// Contexts.

// TFE_NewContext fails if this is true.
TF_CAPI_EXPORT void TFE_ContextOptionsSetTfrt(TFE_ContextOptions* options, bool use_tfrt);
TF_CAPI_EXPORT void TFE_ContextSetSoftDevicePlacement(TFE_Context* context, unsigned char enable,
                                                      TF_Status* status);
TF_CAPI_EXPORT void TFE_ContextSetLogDevicePlacement(TFE_Context* context, unsigned char enable,
                                                     TF_Status* status);
// These choose among ways of running an op, of which there is one. Enabling either fails.
TF_CAPI_EXPORT void TFE_ContextSetRunEagerOpAsFunction(TFE_Context* context, unsigned char enable,
                                                       TF_Status* status);
TF_CAPI_EXPORT void TFE_ContextSetJitCompileRewrite(TFE_Context* context, unsigned char enable,
                                                    TF_Status* status);
// Adds logical CPUs until there are `count`. `prefix` is empty or the host's address space.
TF_CAPI_EXPORT void TFE_SetLogicalCpuDevices(TFE_Context* context, int count, const char* prefix,
                                             TF_Status* status);
// Gives "/job:localhost/replica:0/task:0".
TF_CAPI_EXPORT void TFE_HostAddressSpace(TFE_Context* context, TF_Buffer* name);
// Other names for enabling and disabling run metadata.
TF_CAPI_EXPORT void TFE_ContextEnableGraphCollection(TFE_Context* context);
TF_CAPI_EXPORT void TFE_ContextDisableGraphCollection(TFE_Context* context);
TF_CAPI_EXPORT void TFE_ContextGetFunctionDef(TFE_Context* context, const char* name,
                                              TF_Buffer* function_def, TF_Status* status);
TF_CAPI_EXPORT TF_Function* TFE_ContextGetFunction(TFE_Context* context, const char* name,
                                                   TF_Status* status);

// Executors. An async one queues ops and runs them in order. An op's error fails its outputs, the
// ops behind it and all later calls of TFE_Execute, until it is cleared.

typedef struct TFE_Executor TFE_Executor;

// TFE_Execute waits while `most_pending` ops are unfinished, unless that is 0. Streaming concerns
// only remote devices.
TF_CAPI_EXPORT TFE_Executor* TFE_NewExecutor(bool is_async, bool enable_streaming_enqueue,
                                             int most_pending);
// Does not wait. Its ops still run, and a context that uses it may go on doing so.
TF_CAPI_EXPORT void TFE_DeleteExecutor(TFE_Executor* executor);
TF_CAPI_EXPORT bool TFE_ExecutorIsAsync(TFE_Executor* executor);
TF_CAPI_EXPORT void TFE_ExecutorWaitForAllPendingNodes(TFE_Executor* executor, TF_Status* status);
// Handles that have failed stay so.
TF_CAPI_EXPORT void TFE_ExecutorClearError(TFE_Executor* executor);
TF_CAPI_EXPORT void TFE_ContextSetExecutorForThread(TFE_Context* context, TFE_Executor* executor);
// The caller deletes the result.
TF_CAPI_EXPORT TFE_Executor* TFE_ContextGetExecutorForThread(TFE_Context* context);
// Waits for all of the context's executors, gives their first error, and clears all.
TF_CAPI_EXPORT void TFE_ContextAsyncWait(TFE_Context* context, TF_Status* status);

// Cancellation.

typedef struct TFE_CancellationManager TFE_CancellationManager;
typedef int64_t TFE_CancellationToken;
typedef struct TFE_CancelCallback {
  void (*callback)(void* context);
  void* context;
} TFE_CancelCallback;

TF_CAPI_EXPORT TFE_CancellationManager* TFE_NewCancellationManager(void);
// Cancels first, if callbacks are still registered.
TF_CAPI_EXPORT void TFE_DeleteCancellationManager(TFE_CancellationManager* manager);
// Calls the callbacks. It is "cancelling" meanwhile, and "cancelled" afterwards.
TF_CAPI_EXPORT void TFE_CancellationManagerStartCancel(TFE_CancellationManager* manager);
TF_CAPI_EXPORT bool TFE_CancellationManagerIsCancelling(TFE_CancellationManager* manager);
TF_CAPI_EXPORT bool TFE_CancellationManagerIsCancelled(TFE_CancellationManager* manager);
TF_CAPI_EXPORT TFE_CancellationToken
TFE_CancellationManagerGetToken(TFE_CancellationManager* manager);
// These three return false once cancelling has begun. Deregister then waits for its end, so a
// callback must use TryDeregister.
TF_CAPI_EXPORT bool TFE_CancellationManagerRegisterCallback(TFE_CancellationManager* manager,
                                                            TFE_CancellationToken token,
                                                            const TFE_CancelCallback* callback,
                                                            const char* callback_name);
TF_CAPI_EXPORT bool TFE_CancellationManagerDeregisterCallback(TFE_CancellationManager* manager,
                                                              TFE_CancellationToken token);
TF_CAPI_EXPORT bool TFE_CancellationManagerTryDeregisterCallback(TFE_CancellationManager* manager,
                                                                 TFE_CancellationToken token);
// Cancelling fails the op if it has not started, or if it is waiting in a collective.
TF_CAPI_EXPORT void TFE_OpSetCancellationManager(TFE_Op* op, TFE_CancellationManager* manager,
                                                 TF_Status* status);

// Handles.

TF_CAPI_EXPORT TF_Tensor* TFE_AllocateHostTensor(TFE_Context* context, TF_DataType type,
                                                 const int64_t* dims, int num_dims,
                                                 TF_Status* status);
TF_CAPI_EXPORT TFE_TensorHandle* TFE_NewTensorHandleFromTensor(TFE_Context* context,
                                                               TF_Tensor* tensor,
                                                               TF_Status* status);
// Copies the bytes of one number.
TF_CAPI_EXPORT TFE_TensorHandle* TFE_NewTensorHandleFromScalar(TF_DataType type, void* data,
                                                               size_t length, TF_Status* status);
// Takes over `data`, and calls `deallocator` when it is done with it, or at once if it fails.
TF_CAPI_EXPORT TFE_TensorHandle* TFE_NewTensorHandleFromDeviceMemory(
    TFE_Context* context, const char* device_name, TF_DataType type, const int64_t* dims,
    int num_dims, void* data, size_t length,
    void (*deallocator)(void* data, size_t length, void* argument), void* argument,
    TF_Status* status);
// The memory of a tensor of numbers, or the `data` of a custom device's handle. It is borrowed.
TF_CAPI_EXPORT void* TFE_TensorHandleDevicePointer(TFE_TensorHandle* handle, TF_Status* status);
TF_CAPI_EXPORT size_t TFE_TensorHandleDeviceMemorySize(TFE_TensorHandle* handle, TF_Status* status);
TF_CAPI_EXPORT const char* TFE_TensorHandleDeviceType(TFE_TensorHandle* handle, TF_Status* status);
TF_CAPI_EXPORT int TFE_TensorHandleDeviceID(TFE_TensorHandle* handle, TF_Status* status);
// Waits for the handle, and gives the error of the op that made it.
TF_CAPI_EXPORT void TFE_TensorHandleGetStatus(TFE_TensorHandle* handle, TF_Status* status);
// Gives the elements as a short text. TensorFlow has no such function.
TF_CAPI_EXPORT void TFE_TensorHandleSummarizeValue(TFE_TensorHandle* handle, TF_Buffer* text,
                                                   TF_Status* status);

// Ops.

typedef struct TFE_OpAttrs TFE_OpAttrs;

// Makes the op as new, which is quicker than making another. `device_name` may be null.
TF_CAPI_EXPORT void TFE_OpReset(TFE_Op* op, const char* op_or_function_name,
                                const char* device_name, TF_Status* status);
// Borrowed from the op.
TF_CAPI_EXPORT const TFE_OpAttrs* TFE_OpGetAttrs(const TFE_Op* op);
// Adds those that the op has not been given yet.
TF_CAPI_EXPORT void TFE_OpAddAttrs(TFE_Op* op, const TFE_OpAttrs* attrs);
// Gives a serialized NameAttrList.
TF_CAPI_EXPORT void TFE_OpAttrsSerialize(const TFE_OpAttrs* attrs, TF_Buffer* list,
                                         TF_Status* status);
// Takes a serialized AttrValue.
TF_CAPI_EXPORT void TFE_OpSetAttrValueProto(const TFE_Op* op, const char* name, const void* proto,
                                            size_t length, TF_Status* status);

TF_END_DECLARATIONS
