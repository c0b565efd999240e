// The registered ops, and the plugins that add ops and file systems. Include c_api.h for this.
#pragma once

#include "tensorflow/c/tf_buffer.h"
#include "tensorflow/c/tf_status.h"

TF_BEGIN_DECLARATIONS

typedef struct TF_StringView {
  const char* data;
  size_t len;
} TF_StringView;

// A serialized OpList.
TF_CAPI_EXPORT TF_Buffer* TF_GetAllOpList(void);
// Serialized KernelLists.
TF_CAPI_EXPORT TF_Buffer* TF_GetAllRegisteredKernels(TF_Status* status);
TF_CAPI_EXPORT TF_Buffer* TF_GetRegisteredKernelsForOp(const char* name, TF_Status* status);

typedef struct TF_Library TF_Library;

// Loads a shared library, whose constructors or TF_InitKernel register ops and kernels. Loading it
// again changes nothing. It stays loaded after its handle is deleted.
TF_CAPI_EXPORT TF_Library* TF_LoadLibrary(const char* path, TF_Status* status);
// The OpList of the library's ops. The bytes belong to the handle.
TF_CAPI_EXPORT TF_Buffer TF_GetOpList(TF_Library* library);
TF_CAPI_EXPORT void TF_DeleteLibraryHandle(TF_Library* library);

// Loads a shared library that has TF_InitPlugin, as filesystem_interface.h describes.
TF_CAPI_EXPORT void TF_RegisterFilesystemPlugin(const char* path, TF_Status* status);

TF_END_DECLARATIONS
