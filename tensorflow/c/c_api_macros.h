// Macros that all headers of the C API use.
#pragma once

#include <stddef.h>

#ifndef TF_CAPI_EXPORT
#ifdef TF_CAPI_WEAK
#define TF_CAPI_EXPORT __attribute__((visibility("default"), weak))
#else
#define TF_CAPI_EXPORT __attribute__((visibility("default")))
#endif
#endif

#ifndef TF_Bool
#define TF_Bool unsigned char
#endif

// The size of a struct up to and including a member, for structs that record their own size.
#ifndef TF_OFFSET_OF_END
#define TF_OFFSET_OF_END(type, member) (offsetof(type, member) + sizeof(((type*)0)->member))
#endif

#ifdef __cplusplus
#define TF_BEGIN_DECLARATIONS extern "C" {
#define TF_END_DECLARATIONS }
#else
#define TF_BEGIN_DECLARATIONS
#define TF_END_DECLARATIONS
#endif
