// A custom device that runs ops on another device, and writes a line for everything that it does.
#pragma once

#include <stdio.h>

#include "tensorflow/c/eager/c_api_experimental.h"

TF_BEGIN_DECLARATIONS

// `inner_name` must last as long as the context. A strict device takes only the ops that were
// placed on it.
TF_CAPI_EXPORT void RegisterLoggingDevice(TFE_Context* context, const char* name,
                                          const char* inner_name, bool is_strict, FILE* log,
                                          TF_Status* status);

TF_END_DECLARATIONS
