// Devices that take over whole ops, on handles that only they understand.
#pragma once

#include <stdbool.h>

#include "tensorflow/c/eager/c_api.h"

#define TFE_CUSTOM_DEVICE_VERSION 4

// A C program fills these structs with an initializer, which makes the other members null.
#ifdef __cplusplus
#define TFE_DEFAULT(value) = value
#else
#define TFE_DEFAULT(value)
#endif

TF_BEGIN_DECLARATIONS

// The functions are called on the thread of the call that needs them. They borrow their arguments,
// and the caller owns the handles that they give.
typedef struct TFE_CustomDevice {
  int version TFE_DEFAULT(TFE_CUSTOM_DEVICE_VERSION);
  TFE_TensorHandle* (*copy_tensor_to_device)(TFE_Context* context, TFE_TensorHandle* handle,
                                             TF_Status* status, void* device_info);
  TFE_TensorHandle* (*copy_tensor_from_device)(TFE_Context* context, TFE_TensorHandle* handle,
                                               const char* target_device_name, TF_Status* status,
                                               void* device_info);
  // As TFE_Execute. TFE_OpGetDevice is empty if only its inputs brought the op here, and a device
  // that insists on explicit placement then sets an error.
  void (*execute)(const TFE_Op* op, int* count, TFE_TensorHandle** outputs, TF_Status* status,
                  void* device_info);
  void (*delete_device)(void* device_info);
  // Optional. It serves TFE_CreatePackedTensorHandle.
  TFE_TensorHandle* (*pack)(TFE_Context* context, TFE_TensorHandle** handles, int count,
                            TF_Status* status, void* device_info)TFE_DEFAULT(NULL);
  // Optional. Whether the device wants an op that has an input on it. If not, the input is copied.
  bool (*shall_pin_to_this_device)(const TFE_Op* op, TF_Status* status) TFE_DEFAULT(NULL);
} TFE_CustomDevice;

typedef struct TFE_CustomDeviceTensorHandleMethods {
  int version TFE_DEFAULT(TFE_CUSTOM_DEVICE_VERSION);
  // These two are not called until the shape is needed.
  int (*num_dims)(void* data, TF_Status* status);
  int64_t (*dim)(void* data, int axis, TF_Status* status);
  void (*deallocator)(void* data);
  // Optional. A new buffer with the value as text. Without it, the value is copied to the host.
  TF_Buffer* (*summarize)(void* data, TF_Status* status)TFE_DEFAULT(NULL);
} TFE_CustomDeviceTensorHandle;

// `device_name` is a full one, such as "/job:localhost/replica:0/task:0/device:CUSTOM:0".
// `delete_device` is called as the context is deleted, or at once if this fails.
TF_CAPI_EXPORT void TFE_RegisterCustomDevice(TFE_Context* context, TFE_CustomDevice device,
                                             const char* device_name, void* device_info,
                                             TF_Status* status);
TF_CAPI_EXPORT bool TFE_IsCustomDevice(TFE_Context* context, const char* device_name);
// Takes over `data`, and deallocates it at once if it fails.
TF_CAPI_EXPORT TFE_TensorHandle* TFE_NewCustomDeviceTensorHandle(
    TFE_Context* context, const char* device_name, TF_DataType type, void* data,
    TFE_CustomDeviceTensorHandle methods, TF_Status* status);
// At least one of the handles must lie on a custom device, which packs them.
TF_CAPI_EXPORT TFE_TensorHandle* TFE_CreatePackedTensorHandle(TFE_Context* context,
                                                              TFE_TensorHandle** handles,
                                                              int* count, TF_Status* status);

// Adds a custom device that runs each op on all the devices named in `components`. On it, the op
// TPUReplicatedInput packs a handle for each, TPUReplicatedOutput unpacks, and _EagerConst gives
// all the same one. TensorFlow has no such function in C.
TF_CAPI_EXPORT void TFE_RegisterParallelDevice(TFE_Context* context, const char* device_name,
                                               const char* const* components, int count,
                                               TF_Status* status);

TF_END_DECLARATIONS
