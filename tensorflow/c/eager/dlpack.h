// Sharing a handle's memory with other array libraries. A `managed` pointer is a DLManagedTensor*.
#pragma once

#include "tensorflow/c/eager/c_api.h"

TF_BEGIN_DECLARATIONS

// A new DLDevice, which the caller frees with `delete` in C++ and with `free` in C.
TF_CAPI_EXPORT void* TFE_GetDLDevice(TFE_TensorHandle* handle, TF_Status* status);
// The memory lasts until the result's deleter is called.
TF_CAPI_EXPORT void* TFE_HandleToDLPack(TFE_TensorHandle* handle, TF_Status* status);
// Takes over the tensor, unless it fails. Data that is not dense is copied.
TF_CAPI_EXPORT TFE_TensorHandle* TFE_HandleFromDLPack(void* managed, TF_Status* status,
                                                      TFE_Context* context);
TF_CAPI_EXPORT void TFE_CallDLManagedTensorDeleter(void* managed);

TF_END_DECLARATIONS

#ifdef __cplusplus
// TensorFlow has them here.
namespace tensorflow {
const char* const kDlTensorCapsuleName = "dltensor";
using ::TFE_CallDLManagedTensorDeleter;
using ::TFE_GetDLDevice;
using ::TFE_HandleFromDLPack;
using ::TFE_HandleToDLPack;
}  // namespace tensorflow
#endif
