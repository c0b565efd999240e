// Files of any scheme, clocks, threads and shared libraries, for plugins.
#pragma once

#include "tensorflow/c/tf_file_statistics.h"
#include "tensorflow/c/tf_status.h"

TF_BEGIN_DECLARATIONS

// The parent must exist, and the directory must not.
TF_CAPI_EXPORT void TF_CreateDir(const char* path, TF_Status* status);
// The directory must be empty.
TF_CAPI_EXPORT void TF_DeleteDir(const char* path, TF_Status* status);
TF_CAPI_EXPORT void TF_DeleteFile(const char* path, TF_Status* status);
// After a failure, the counts say what is left.
TF_CAPI_EXPORT void TF_DeleteRecursively(const char* path, int64_t* files_left,
                                         int64_t* directories_left, TF_Status* status);
TF_CAPI_EXPORT void TF_FileStat(const char* path, TF_FileStatistics* statistics, TF_Status* status);

typedef struct TF_WritableFileHandle TF_WritableFileHandle;

TF_CAPI_EXPORT void TF_NewWritableFile(const char* path, TF_WritableFileHandle** file,
                                       TF_Status* status);
TF_CAPI_EXPORT void TF_AppendWritableFile(TF_WritableFileHandle* file, const char* bytes,
                                          size_t length, TF_Status* status);
TF_CAPI_EXPORT void TF_FlushWritableFile(TF_WritableFileHandle* file, TF_Status* status);
TF_CAPI_EXPORT void TF_SyncWritableFile(TF_WritableFileHandle* file, TF_Status* status);
// Frees the handle.
TF_CAPI_EXPORT void TF_CloseWritableFile(TF_WritableFileHandle* file, TF_Status* status);

typedef struct TF_StringStream TF_StringStream;

TF_CAPI_EXPORT TF_StringStream* TF_GetChildren(const char* directory, TF_Status* status);
TF_CAPI_EXPORT TF_StringStream* TF_GetLocalTempDirectories(void);
// False at the end. The string belongs to the stream.
TF_CAPI_EXPORT bool TF_StringStreamNext(TF_StringStream* stream, const char** next);
TF_CAPI_EXPORT void TF_StringStreamDone(TF_StringStream* stream);
// Makes an empty file with a new name, which the caller frees with free(). Null on failure.
TF_CAPI_EXPORT char* TF_GetTempFileName(const char* extension);

// Since 1970.
TF_CAPI_EXPORT uint64_t TF_NowNanos(void);
TF_CAPI_EXPORT uint64_t TF_NowMicros(void);
TF_CAPI_EXPORT uint64_t TF_NowSeconds(void);

typedef struct TF_Thread TF_Thread;

typedef struct TF_ThreadOptions {
  // 0 leaves a size to the system.
  size_t stack_size;
  size_t guard_size;
  // A hint, which Rillflow does not act on.
  int numa_node;
} TF_ThreadOptions;

TF_CAPI_EXPORT void TF_DefaultThreadOptions(TF_ThreadOptions* options);
// Null on failure.
TF_CAPI_EXPORT TF_Thread* TF_StartThread(const TF_ThreadOptions* options, const char* name,
                                         void (*work)(void*), void* argument);
// Waits for the thread, and frees it.
TF_CAPI_EXPORT void TF_JoinThread(TF_Thread* thread);

TF_CAPI_EXPORT void* TF_LoadSharedLibrary(const char* path, TF_Status* status);
TF_CAPI_EXPORT void* TF_GetSymbolFromLibrary(void* library, const char* name, TF_Status* status);

TF_END_DECLARATIONS
