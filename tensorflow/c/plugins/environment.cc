// The files, clocks and threads of env.h.
#include <pthread.h>
#include <unistd.h>

#include <chrono>
#include <cstring>

#include "tensorflow/c/basics/status.h"
#include "tensorflow/c/env.h"
#include "tensorflow/core/platform/file_system.h"

using namespace rillflow;
using namespace rillflow::c;

struct TF_WritableFileHandle {
  std::string path;
  std::unique_ptr<files::WritableFile> file;
};

struct TF_StringStream {
  std::vector<std::string> strings;
  size_t next = 0;
};

struct TF_Thread {
  void (*work)(void*);
  void* argument;
  pthread_t thread;
};

namespace {

std::string PathOf(const char* path) { return std::string(RequiredText(path, "the path")); }

files::WritableFile& FileOf(TF_WritableFileHandle* handle) {
  return *Required(handle, "the file").file;
}

void Count(const std::string& path, int64_t& files_left, int64_t& directories_left) {
  if (!files::IsDirectory(path)) {
    ++(files::Exists(path) ? files_left : directories_left);
    return;
  }
  ++directories_left;
  for (const std::string& name : files::List(path)) {
    const std::string child = files::JoinPath(path, name);
    if (files::IsInside(path, child) && !files::IsInside(child, path))
      Count(child, files_left, directories_left);
  }
}

std::vector<std::string> TemporaryDirectories() {
  std::vector<std::string> found;
  for (const char* name : {"TEST_TMPDIR", "TMPDIR", "TMP"}) {
    const char* path = std::getenv(name);
    if (path && files::IsDirectory(path)) found.emplace_back(path);
  }
  found.emplace_back(P_tmpdir);
  return found;
}

}  // namespace

void TF_CreateDir(const char* path, TF_Status* status) {
  Guard(status, [&] {
    if (files::Exists(PathOf(path))) Throw(Code::kAlreadyExists, path, " exists already");
    files::MakeDirectory(path);
  });
}

void TF_DeleteDir(const char* path, TF_Status* status) {
  Guard(status, [&] {
    if (!files::List(PathOf(path)).empty()) Throw(Code::kFailedPrecondition, path, " is not empty");
    files::RemoveTree(path);
  });
}

void TF_DeleteFile(const char* path, TF_Status* status) {
  Guard(status, [&] { files::RemoveFile(PathOf(path)); });
}

void TF_DeleteRecursively(const char* path, int64_t* files_left, int64_t* directories_left,
                          TF_Status* status) {
  Guard(status, [&] {
    Required(files_left, "the count") = Required(directories_left, "the count") = 0;
    try {
      files::RemoveTree(PathOf(path));
    } catch (const Error&) {
      Guard(nullptr, [&] { Count(PathOf(path), *files_left, *directories_left); });
      throw;
    }
  });
}

void TF_FileStat(const char* path, TF_FileStatistics* statistics, TF_Status* status) {
  Guard(status, [&] {
    const files::FileStatus found = files::Stat(PathOf(path));
    Required(statistics, "the statistics") = {found.length, found.modified_nanoseconds,
                                              found.is_directory};
  });
}

void TF_NewWritableFile(const char* path, TF_WritableFileHandle** file, TF_Status* status) {
  Guard(status, [&] {
    Required(file, "the place for the file") = nullptr;
    *file = new TF_WritableFileHandle{PathOf(path), files::OpenForWriting(path)};
  });
}

void TF_AppendWritableFile(TF_WritableFileHandle* file, const char* bytes, size_t length,
                           TF_Status* status) {
  Guard(status, [&] { FileOf(file).Append(BytesOf(bytes, length)); });
}

void TF_FlushWritableFile(TF_WritableFileHandle* file, TF_Status* status) {
  Guard(status, [&] { FileOf(file).Flush(); });
}

void TF_SyncWritableFile(TF_WritableFileHandle* file, TF_Status* status) {
  Guard(status, [&] {
    FileOf(file).Flush();
    files::Sync(file->path);
  });
}

void TF_CloseWritableFile(TF_WritableFileHandle* file, TF_Status* status) {
  Guard(status, [&] { FileOf(file).Close(); });
  delete file;
}

TF_StringStream* TF_GetChildren(const char* directory, TF_Status* status) {
  return Guard(status, [&] { return new TF_StringStream{files::List(PathOf(directory))}; });
}

TF_StringStream* TF_GetLocalTempDirectories() {
  return Guard(nullptr, [] { return new TF_StringStream{TemporaryDirectories()}; });
}

bool TF_StringStreamNext(TF_StringStream* stream, const char** next) {
  const bool has_more = stream && stream->next < stream->strings.size();
  *next = has_more ? stream->strings[stream->next++].c_str() : nullptr;
  return has_more;
}

void TF_StringStreamDone(TF_StringStream* stream) { delete stream; }

char* TF_GetTempFileName(const char* extension) {
  return Guard(nullptr, [&]() -> char* {
    const std::string ending = extension && *extension ? StrCat(".", extension) : "";
    std::string path = files::JoinPath(TemporaryDirectories()[0], "tensorflow_XXXXXX" + ending);
    const int file = mkstemps(path.data(), ending.size());
    return file >= 0 && close(file) == 0 ? strdup(path.c_str()) : nullptr;
  });
}

uint64_t TF_NowNanos() {
  return std::chrono::system_clock::now().time_since_epoch() / std::chrono::nanoseconds(1);
}

uint64_t TF_NowMicros() { return TF_NowNanos() / 1000; }

uint64_t TF_NowSeconds() { return TF_NowMicros() / 1000000; }

void TF_DefaultThreadOptions(TF_ThreadOptions* options) { *options = {0, 0, -1}; }

TF_Thread* TF_StartThread(const TF_ThreadOptions* options, const char* name, void (*work)(void*),
                          void* argument) {
  std::unique_ptr<TF_Thread> thread(work ? new (std::nothrow) TF_Thread{work, argument} : nullptr);
  if (!thread) return nullptr;
  auto run = [](void* own) -> void* {
    static_cast<TF_Thread*>(own)->work(static_cast<TF_Thread*>(own)->argument);
    return nullptr;
  };
  pthread_attr_t settings;
  pthread_attr_init(&settings);
  if (options && options->stack_size) pthread_attr_setstacksize(&settings, options->stack_size);
  if (options && options->guard_size) pthread_attr_setguardsize(&settings, options->guard_size);
  const bool has_started = pthread_create(&thread->thread, &settings, run, thread.get()) == 0;
  pthread_attr_destroy(&settings);
  if (!has_started) return nullptr;
  char short_name[16] = {};  // All that Linux keeps.
  std::string_view(name ? name : "").copy(short_name, sizeof short_name - 1);
  pthread_setname_np(thread->thread, short_name);
  return thread.release();
}

void TF_JoinThread(TF_Thread* thread) {
  if (thread) pthread_join(thread->thread, nullptr);
  delete thread;
}
