// What a file system plugin provides. It defines TF_InitPlugin, which fills in tables of functions
// for each of its URI schemes.
//
// Functions may be called from several threads at once. Each reports through its status, with
// TF_NOT_FOUND for a missing path. All memory that a plugin hands over comes from its own
// `plugin_memory_allocate`. `init` and the `cleanup`s are required, and any other entry may be
// null.
#pragma once

#include "tensorflow/c/tf_file_statistics.h"
#include "tensorflow/c/tf_status.h"

TF_BEGIN_DECLARATIONS

// The runtime allocates these, and the plugin keeps its own state in them.
typedef struct TF_RandomAccessFile {
  void* plugin_file;
} TF_RandomAccessFile;

typedef struct TF_WritableFile {
  void* plugin_file;
} TF_WritableFile;

typedef struct TF_ReadOnlyMemoryRegion {
  void* plugin_memory_region;
} TF_ReadOnlyMemoryRegion;

typedef struct TF_Filesystem {
  void* plugin_filesystem;
} TF_Filesystem;

typedef enum TF_Filesystem_Option_Type {
  TF_Filesystem_Option_Type_Int = 0,
  TF_Filesystem_Option_Type_Real,
  TF_Filesystem_Option_Type_Buffer,
  TF_Filesystem_Num_Option_Types,
} TF_Filesystem_Option_Type;

typedef union TF_Filesystem_Option_Value_Union {
  int64_t int_val;
  double real_val;
  struct {
    char* buf;
    int buf_length;
  } buffer_val;
} TF_Filesystem_Option_Value_Union;

typedef struct TF_Filesystem_Option_Value {
  // A TF_Filesystem_Option_Type.
  int type_tag;
  int num_values;
  TF_Filesystem_Option_Value_Union* values;
} TF_Filesystem_Option_Value;

// A setting of a file system: a list of values of one type.
typedef struct TF_Filesystem_Option {
  char* name;
  char* description;
  int per_file;
  TF_Filesystem_Option_Value* value;
} TF_Filesystem_Option;

typedef struct TF_RandomAccessFileOps {
  void (*cleanup)(TF_RandomAccessFile* file);
  // Returns how many bytes it read, with TF_OUT_OF_RANGE if the file ended before `count`.
  int64_t (*read)(const TF_RandomAccessFile* file, uint64_t offset, size_t count, char* to,
                  TF_Status* status);
} TF_RandomAccessFileOps;

typedef struct TF_WritableFileOps {
  void (*cleanup)(TF_WritableFile* file);
  void (*append)(const TF_WritableFile* file, const char* bytes, size_t count, TF_Status* status);
  int64_t (*tell)(const TF_WritableFile* file, TF_Status* status);
  void (*flush)(const TF_WritableFile* file, TF_Status* status);
  void (*sync)(const TF_WritableFile* file, TF_Status* status);
  void (*close)(const TF_WritableFile* file, TF_Status* status);
} TF_WritableFileOps;

typedef struct TF_ReadOnlyMemoryRegionOps {
  void (*cleanup)(TF_ReadOnlyMemoryRegion* region);
  const void* (*data)(const TF_ReadOnlyMemoryRegion* region);
  uint64_t (*length)(const TF_ReadOnlyMemoryRegion* region);
} TF_ReadOnlyMemoryRegionOps;

// The paths have been through `translate_name`. Without that, "scheme://host/a/./b" is "/a/b".
typedef struct TF_FilesystemOps {
  void (*init)(TF_Filesystem* system, TF_Status* status);
  void (*cleanup)(TF_Filesystem* system);
  void (*new_random_access_file)(const TF_Filesystem* system, const char* path,
                                 TF_RandomAccessFile* file, TF_Status* status);
  void (*new_writable_file)(const TF_Filesystem* system, const char* path, TF_WritableFile* file,
                            TF_Status* status);
  void (*new_appendable_file)(const TF_Filesystem* system, const char* path, TF_WritableFile* file,
                              TF_Status* status);
  void (*new_read_only_memory_region_from_file)(const TF_Filesystem* system, const char* path,
                                                TF_ReadOnlyMemoryRegion* region, TF_Status* status);
  void (*create_dir)(const TF_Filesystem* system, const char* path, TF_Status* status);
  void (*recursively_create_dir)(const TF_Filesystem* system, const char* path, TF_Status* status);
  void (*delete_file)(const TF_Filesystem* system, const char* path, TF_Status* status);
  // Of an empty directory.
  void (*delete_dir)(const TF_Filesystem* system, const char* path, TF_Status* status);
  void (*delete_recursively)(const TF_Filesystem* system, const char* path, uint64_t* files_left,
                             uint64_t* directories_left, TF_Status* status);
  // These two replace a file at `to`.
  void (*rename_file)(const TF_Filesystem* system, const char* from, const char* to,
                      TF_Status* status);
  void (*copy_file)(const TF_Filesystem* system, const char* from, const char* to,
                    TF_Status* status);
  void (*path_exists)(const TF_Filesystem* system, const char* path, TF_Status* status);
  bool (*paths_exist)(const TF_Filesystem* system, char** paths, int count, TF_Status** statuses);
  void (*stat)(const TF_Filesystem* system, const char* path, TF_FileStatistics* statistics,
               TF_Status* status);
  bool (*is_directory)(const TF_Filesystem* system, const char* path, TF_Status* status);
  int64_t (*get_file_size)(const TF_Filesystem* system, const char* path, TF_Status* status);
  char* (*translate_name)(const TF_Filesystem* system, const char* uri);
  // These two hand over an array of strings, and return its length.
  int (*get_children)(const TF_Filesystem* system, const char* path, char*** names,
                      TF_Status* status);
  int (*get_matching_paths)(const TF_Filesystem* system, const char* pattern, char*** paths,
                            TF_Status* status);
  void (*flush_caches)(const TF_Filesystem* system);
  // The getters hand over all that the options point to. The setters copy what they keep, and
  // answer an unknown name with TF_NOT_FOUND.
  void (*get_filesystem_configuration)(const TF_Filesystem* system, TF_Filesystem_Option** options,
                                       int* count, TF_Status* status);
  void (*set_filesystem_configuration)(const TF_Filesystem* system,
                                       const TF_Filesystem_Option* options, int count,
                                       TF_Status* status);
  void (*get_filesystem_configuration_option)(const TF_Filesystem* system, const char* name,
                                              TF_Filesystem_Option** option, TF_Status* status);
  void (*set_filesystem_configuration_option)(const TF_Filesystem* system,
                                              const TF_Filesystem_Option* option,
                                              TF_Status* status);
  void (*get_filesystem_configuration_keys)(const TF_Filesystem* system, char** names, int* count,
                                            TF_Status* status);
} TF_FilesystemOps;

// A plugin with another ABI number is refused. The sizes let tables grow at their ends.
#define TF_RANDOM_ACCESS_FILE_OPS_API 0
#define TF_RANDOM_ACCESS_FILE_OPS_ABI 0
#define TF_RANDOM_ACCESS_FILE_OPS_SIZE sizeof(TF_RandomAccessFileOps)
#define TF_WRITABLE_FILE_OPS_API 0
#define TF_WRITABLE_FILE_OPS_ABI 0
#define TF_WRITABLE_FILE_OPS_SIZE sizeof(TF_WritableFileOps)
#define TF_READ_ONLY_MEMORY_REGION_OPS_API 0
#define TF_READ_ONLY_MEMORY_REGION_OPS_ABI 0
#define TF_READ_ONLY_MEMORY_REGION_OPS_SIZE sizeof(TF_ReadOnlyMemoryRegionOps)
#define TF_FILESYSTEM_OPS_API 0
#define TF_FILESYSTEM_OPS_ABI 0
#define TF_FILESYSTEM_OPS_SIZE sizeof(TF_FilesystemOps)

// One scheme. A table is null if the file system has no files of that kind.
typedef struct TF_FilesystemPluginOps {
  char* scheme;
  int filesystem_ops_abi;
  int filesystem_ops_api;
  size_t filesystem_ops_size;
  TF_FilesystemOps* filesystem_ops;
  int random_access_file_ops_abi;
  int random_access_file_ops_api;
  size_t random_access_file_ops_size;
  TF_RandomAccessFileOps* random_access_file_ops;
  int writable_file_ops_abi;
  int writable_file_ops_api;
  size_t writable_file_ops_size;
  TF_WritableFileOps* writable_file_ops;
  int read_only_memory_region_ops_abi;
  int read_only_memory_region_ops_api;
  size_t read_only_memory_region_ops_size;
  TF_ReadOnlyMemoryRegionOps* read_only_memory_region_ops;
} TF_FilesystemPluginOps;

// The runtime frees `ops`, and the schemes and tables in it.
typedef struct TF_FilesystemPluginInfo {
  size_t num_schemes;
  TF_FilesystemPluginOps* ops;
  void* (*plugin_memory_allocate)(size_t size);
  void (*plugin_memory_free)(void* memory);
} TF_FilesystemPluginInfo;

// Call this for each scheme.
static inline void TF_SetFilesystemVersionMetadata(TF_FilesystemPluginOps* ops) {
#define TF_NOTE_VERSIONS(table, TABLE)                                                       \
  (ops->table##_ops_abi = TF_##TABLE##_OPS_ABI, ops->table##_ops_api = TF_##TABLE##_OPS_API, \
   ops->table##_ops_size = TF_##TABLE##_OPS_SIZE)
  TF_NOTE_VERSIONS(filesystem, FILESYSTEM);
  TF_NOTE_VERSIONS(random_access_file, RANDOM_ACCESS_FILE);
  TF_NOTE_VERSIONS(writable_file, WRITABLE_FILE);
  TF_NOTE_VERSIONS(read_only_memory_region, READ_ONLY_MEMORY_REGION);
#undef TF_NOTE_VERSIONS
}

// The plugin defines this.
TF_CAPI_EXPORT void TF_InitPlugin(TF_FilesystemPluginInfo* info);

// Rillflow's own, for the users of a plugin: these set an option, and show each to `visit`.
TF_CAPI_EXPORT void TF_SetFilesystemOption(const char* scheme, const TF_Filesystem_Option* option,
                                           TF_Status* status);
TF_CAPI_EXPORT void TF_ForEachFilesystemOption(const char* scheme,
                                               void (*visit)(const TF_Filesystem_Option* option,
                                                             void* capture),
                                               void* capture, TF_Status* status);

TF_END_DECLARATIONS
