// Bytes, usually those of a serialized protocol buffer.
#pragma once

#include "tensorflow/c/c_api_macros.h"

TF_BEGIN_DECLARATIONS

typedef struct TF_Buffer {
  const void* data;
  size_t length;
  // TF_DeleteBuffer calls it, unless it is null.
  void (*data_deallocator)(void* data, size_t length);
} TF_Buffer;

// An empty buffer, which is what a function that fills one needs.
TF_CAPI_EXPORT TF_Buffer* TF_NewBuffer(void);
// Copies the bytes.
TF_CAPI_EXPORT TF_Buffer* TF_NewBufferFromString(const void* bytes, size_t length);
TF_CAPI_EXPORT void TF_DeleteBuffer(TF_Buffer* buffer);
TF_CAPI_EXPORT TF_Buffer TF_GetBuffer(TF_Buffer* buffer);

TF_END_DECLARATIONS
