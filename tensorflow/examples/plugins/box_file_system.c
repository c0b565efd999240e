// A plugin for the scheme "box": box://any/a/b is the file a/b in a local folder. It has an option
// of each type:
//
//   root            buffer  The folder, which must be set first.
//   max_file_bytes  int     A write beyond this size fails.
//   delay_seconds   real    Each read waits this long, as over a slow network.
#define _POSIX_C_SOURCE 200809L

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "tensorflow/c/experimental/filesystem/filesystem_interface.h"

enum { kLongestPath = 4096, kOptions = 3 };

// By type.
static const char* const kOptionNames[kOptions] = {"max_file_bytes", "delay_seconds", "root"};

typedef struct {
  int64_t max_file_bytes;
  double delay_seconds;
  char root[kLongestPath];
} Settings;

typedef struct {
  pthread_mutex_t mutex;
  Settings settings;
} Box;

typedef struct {
  int descriptor;
  Settings settings;
} File;

typedef struct {
  char text[2 * kLongestPath];
} Path;

static Settings SettingsOf(const TF_Filesystem* system) {
  Box* box = (Box*)system->plugin_filesystem;
  pthread_mutex_lock(&box->mutex);
  const Settings settings = box->settings;
  pthread_mutex_unlock(&box->mutex);
  return settings;
}

// The runtime has removed the scheme, the host and every "..". Without a root, nothing exists.
static Path Local(const TF_Filesystem* system, const char* path) {
  const Settings settings = SettingsOf(system);
  Path local = {""};
  if (settings.root[0] && strlen(path) < kLongestPath)
    strcat(strcpy(local.text, settings.root), path);
  return local;
}

// Takes the result of a system call.
static int Succeeded(int64_t result, TF_Status* status) {
  TF_SetStatusFromIOError(status, result < 0 ? errno : 0, "box");
  return result >= 0;
}

static void Init(TF_Filesystem* system, TF_Status* status) {
  Box* box = (Box*)calloc(1, sizeof(Box));
  if (!Succeeded(box ? 0 : -1, status)) return;
  pthread_mutex_init(&box->mutex, NULL);
  box->settings.max_file_bytes = INT64_MAX;
  system->plugin_filesystem = box;
}

static void Cleanup(TF_Filesystem* system) { free(system->plugin_filesystem); }

static File* Open(const TF_Filesystem* system, const char* path, int flags, TF_Status* status) {
  File* file = (File*)malloc(sizeof(File));
  if (Succeeded(file ? file->descriptor = open(Local(system, path).text, flags, 0666) : -1,
                status)) {
    file->settings = SettingsOf(system);
    return file;
  }
  free(file);
  return NULL;
}

static void Release(void* file) {
  close(((File*)file)->descriptor);
  free(file);
}

static void OpenToRead(const TF_Filesystem* system, const char* path, TF_RandomAccessFile* file,
                       TF_Status* status) {
  file->plugin_file = Open(system, path, O_RDONLY, status);
}

static void OpenToWrite(const TF_Filesystem* system, const char* path, TF_WritableFile* file,
                        TF_Status* status) {
  file->plugin_file = Open(system, path, O_WRONLY | O_CREAT | O_TRUNC, status);
}

static void OpenToAppend(const TF_Filesystem* system, const char* path, TF_WritableFile* file,
                         TF_Status* status) {
  file->plugin_file = Open(system, path, O_WRONLY | O_CREAT | O_APPEND, status);
}

static void CleanupReadable(TF_RandomAccessFile* file) { Release(file->plugin_file); }

static void CleanupWritable(TF_WritableFile* file) { Release(file->plugin_file); }

static int64_t Read(const TF_RandomAccessFile* file, uint64_t offset, size_t count, char* to,
                    TF_Status* status) {
  const File* own = (const File*)file->plugin_file;
  const int64_t delay = (int64_t)(own->settings.delay_seconds * 1e9);
  const struct timespec pause = {delay / 1000000000, delay % 1000000000};
  if (delay) nanosleep(&pause, NULL);
  for (size_t done = 0; done < count;) {
    const ssize_t read = pread(own->descriptor, to + done, count - done, offset + done);
    if (!Succeeded(read, status)) return -1;
    if (read == 0) return TF_SetStatus(status, TF_OUT_OF_RANGE, "the file has ended"), done;
    done += read;
  }
  return count;
}

static void Append(const TF_WritableFile* file, const char* bytes, size_t count,
                   TF_Status* status) {
  const File* own = (const File*)file->plugin_file;
  if (lseek(own->descriptor, 0, SEEK_END) + (int64_t)count > own->settings.max_file_bytes) {
    TF_SetStatus(status, TF_RESOURCE_EXHAUSTED, "the file would exceed max_file_bytes");
    return;
  }
  for (ssize_t written; count > 0; bytes += written, count -= written) {
    if (!Succeeded(written = write(own->descriptor, bytes, count), status)) return;
  }
}

static void CreateDirectory(const TF_Filesystem* system, const char* path, TF_Status* status) {
  Succeeded(mkdir(Local(system, path).text, 0777), status);
}

static void Delete(const TF_Filesystem* system, const char* path, TF_Status* status) {
  Succeeded(remove(Local(system, path).text), status);
}

static void Rename(const TF_Filesystem* system, const char* from, const char* to,
                   TF_Status* status) {
  Succeeded(rename(Local(system, from).text, Local(system, to).text), status);
}

static void Stat(const TF_Filesystem* system, const char* path, TF_FileStatistics* statistics,
                 TF_Status* status) {
  struct stat found;
  if (!Succeeded(stat(Local(system, path).text, &found), status)) return;
  statistics->length = found.st_size;
  statistics->mtime_nsec = found.st_mtim.tv_sec * 1000000000 + found.st_mtim.tv_nsec;
  statistics->is_directory = S_ISDIR(found.st_mode);
}

static void Exists(const TF_Filesystem* system, const char* path, TF_Status* status) {
  Succeeded(access(Local(system, path).text, F_OK), status);
}

static int IsChild(const struct dirent* entry) {
  return strcmp(entry->d_name, ".") && strcmp(entry->d_name, "..");
}

static int GetChildren(const TF_Filesystem* system, const char* path, char*** names,
                       TF_Status* status) {
  struct dirent** entries;
  const int count = scandir(Local(system, path).text, &entries, IsChild, NULL);
  if (!Succeeded(count, status)) return -1;
  *names = (char**)calloc(count + 1, sizeof(char*));
  for (int i = 0; i < count; ++i) {
    (*names)[i] = strdup(entries[i]->d_name);
    free(entries[i]);
  }
  free(entries);
  return count;
}

static void GetOptions(const TF_Filesystem* system, TF_Filesystem_Option** options, int* count,
                       TF_Status* status) {
  const Settings settings = SettingsOf(system);
  *options = (TF_Filesystem_Option*)calloc(*count = kOptions, sizeof **options);
  for (int type = 0; type < kOptions; ++type) {
    TF_Filesystem_Option_Value* list = (TF_Filesystem_Option_Value*)malloc(sizeof *list);
    TF_Filesystem_Option_Value_Union* value =
        (TF_Filesystem_Option_Value_Union*)malloc(sizeof *value);
    if (type == TF_Filesystem_Option_Type_Int) value->int_val = settings.max_file_bytes;
    if (type == TF_Filesystem_Option_Type_Real) value->real_val = settings.delay_seconds;
    if (type == TF_Filesystem_Option_Type_Buffer) {
      value->buffer_val.buf = strdup(settings.root);
      value->buffer_val.buf_length = strlen(settings.root);
    }
    list->type_tag = type;
    list->num_values = 1;
    list->values = value;
    (*options)[type].name = strdup(kOptionNames[type]);
    (*options)[type].value = list;
  }
  TF_SetStatus(status, TF_OK, "");
}

static void SetOption(const TF_Filesystem* system, const TF_Filesystem_Option* option,
                      TF_Status* status) {
  Box* box = (Box*)system->plugin_filesystem;
  const TF_Filesystem_Option_Value_Union* value = option->value->values;
  int type = 0;
  while (type < kOptions && strcmp(option->name, kOptionNames[type])) ++type;
  if (type == kOptions) {
    TF_SetStatus(status, TF_NOT_FOUND, "box has no such option");
  } else if (option->value->type_tag != type || option->value->num_values != 1) {
    TF_SetStatus(status, TF_INVALID_ARGUMENT, "the option takes one value of another type");
  } else {
    pthread_mutex_lock(&box->mutex);
    if (type == TF_Filesystem_Option_Type_Int) box->settings.max_file_bytes = value->int_val;
    if (type == TF_Filesystem_Option_Type_Real) box->settings.delay_seconds = value->real_val;
    if (type == TF_Filesystem_Option_Type_Buffer) {
      snprintf(box->settings.root, kLongestPath, "%.*s", value->buffer_val.buf_length,
               value->buffer_val.buf);
    }
    pthread_mutex_unlock(&box->mutex);
    TF_SetStatus(status, TF_OK, "");
  }
}

void TF_InitPlugin(TF_FilesystemPluginInfo* info) {
  TF_FilesystemPluginOps* box = (TF_FilesystemPluginOps*)calloc(1, sizeof *box);
  info->plugin_memory_allocate = malloc;
  info->plugin_memory_free = free;
  info->num_schemes = 1;
  info->ops = box;
  TF_SetFilesystemVersionMetadata(box);
  box->scheme = strdup("box");

  box->random_access_file_ops = (TF_RandomAccessFileOps*)calloc(1, TF_RANDOM_ACCESS_FILE_OPS_SIZE);
  box->random_access_file_ops->cleanup = CleanupReadable;
  box->random_access_file_ops->read = Read;
  box->writable_file_ops = (TF_WritableFileOps*)calloc(1, TF_WRITABLE_FILE_OPS_SIZE);
  box->writable_file_ops->cleanup = CleanupWritable;
  box->writable_file_ops->append = Append;

  TF_FilesystemOps* ops = box->filesystem_ops =
      (TF_FilesystemOps*)calloc(1, TF_FILESYSTEM_OPS_SIZE);
  ops->init = Init;
  ops->cleanup = Cleanup;
  ops->new_random_access_file = OpenToRead;
  ops->new_writable_file = OpenToWrite;
  ops->new_appendable_file = OpenToAppend;
  ops->create_dir = CreateDirectory;
  ops->delete_file = ops->delete_dir = Delete;
  ops->rename_file = Rename;
  ops->path_exists = Exists;
  ops->stat = Stat;
  ops->get_children = GetChildren;
  ops->get_filesystem_configuration = GetOptions;
  ops->set_filesystem_configuration_option = SetOption;
}
