// Files, wherever they are: a path's URI scheme chooses the file system. Paths without a scheme and
// file:// are local, and ram:// lives in this process. Errors name the path.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tensorflow/core/platform/errors.h"

namespace rillflow::files {

struct FileStatus {
  int64_t length = 0;
  int64_t modified_nanoseconds = 0;
  bool is_directory = false;
};

// Safe to use from several threads.
class ReadableFile {
 public:
  virtual ~ReadableFile() = default;
  // Gives fewer than `count` bytes only at the end of the file.
  virtual size_t Read(int64_t offset, size_t count, char* to) = 0;
  // The present length, or -1 for something like a pipe.
  virtual int64_t Size() = 0;
};

// Unbuffered. The destructor closes the file, but only Close reports a failure.
class WritableFile {
 public:
  virtual ~WritableFile() = default;
  virtual void Append(std::string_view bytes) = 0;
  virtual void Flush() {}
  virtual void Close() = 0;
};

// What a scheme provides. It receives whole paths, scheme included. Call the functions below
// rather than these methods.
class FileSystem {
 public:
  virtual ~FileSystem() = default;
  virtual std::unique_ptr<ReadableFile> OpenForReading(const std::string& path) = 0;
  virtual std::unique_ptr<WritableFile> OpenForWriting(const std::string& path, bool append) = 0;
  virtual std::optional<FileStatus> Stat(const std::string& path) = 0;
  virtual std::vector<std::string> List(const std::string& directory) = 0;
  // Does nothing if the directory exists.
  virtual void MakeDirectory(const std::string& path) = 0;
  virtual void RemoveFile(const std::string& path) = 0;
  virtual void RemoveTree(const std::string& path) = 0;
  virtual void Rename(const std::string& from, const std::string& to) = 0;

  // Gives `to` the permissions of `from`.
  virtual void CopyPermissions(const std::string& from, const std::string& to) {}
  // Returns once a file's bytes, or a directory's names, would survive a power cut.
  virtual void Sync(const std::string& path) {}
  // Makes a directory if need be, and waits to be the only holder of its lock, which lasts as long
  // as the result or the process.
  virtual std::shared_ptr<void> LockDirectory(const std::string& path);
  // The absolute path without links, "." and "..". It need not exist.
  virtual std::string Resolve(const std::string& path);
};

// Throws an already-exists error if the scheme is taken.
void RegisterFileSystem(const std::string& scheme, std::unique_ptr<FileSystem> file_system);
// Serves the schemes that nobody has registered. Set it once, before any file is used.
void SetFallbackFileSystem(std::unique_ptr<FileSystem> file_system);
std::vector<std::string> RegisteredSchemes();

enum class Access { kRead, kWrite };

// While one lives, each use of a path on this thread first goes to Check, which throws to refuse
// it. Guards nest, and all of them must agree.
class FileGuard {
 public:
  FileGuard();
  FileGuard(const FileGuard&) = delete;
  virtual ~FileGuard();

  // Runs unguarded.
  virtual void Check(const std::string& path, Access access) const = 0;

 private:
  friend FileSystem& FileSystemFor(const std::string& path, Access access);

  const FileGuard* outer_;
};

// Asks this thread's guards, and throws an unimplemented error for an unknown scheme.
FileSystem& FileSystemFor(const std::string& path, Access access);

// "s3" for "s3://bucket/key", and "" for a plain path.
std::string_view SchemeOf(std::string_view path);
std::string JoinPath(std::string_view directory, std::string_view name);
// What precedes and follows the last slash. The directory of "name" is "".
std::string DirectoryOf(std::string_view path);
std::string BaseName(std::string_view path);
// Whether `path` is `directory` or lies below it, once links are followed.
bool IsInside(const std::string& directory, const std::string& path);

std::unique_ptr<ReadableFile> OpenForReading(const std::string& path);
std::unique_ptr<WritableFile> OpenForWriting(const std::string& path, bool append = false);
// Throws a not-found error if there is nothing at `path`.
FileStatus Stat(const std::string& path);
bool Exists(const std::string& path);
bool IsDirectory(const std::string& path);
// The names in a directory, sorted.
std::vector<std::string> List(const std::string& directory);
void MakeDirectory(const std::string& path);
// Makes the missing parents too.
void MakeDirectories(const std::string& path);
void RemoveFile(const std::string& path);
// Removes a file, or a directory with all that it holds. It follows no link.
void RemoveTree(const std::string& path);
// These replace a file at `to`. Only Copy works between schemes.
void Rename(const std::string& from, const std::string& to);
void Copy(const std::string& from, const std::string& to);
void Sync(const std::string& path);

std::string ReadFile(const std::string& path);
void WriteFile(const std::string& path, std::string_view bytes);
// Readers, and a crash, find the old file or the whole new one.
void WriteFileAtomically(const std::string& path, std::string_view bytes);

// The sorted paths that fit a pattern of *, ?, [a-z], [^a-z] and backslash escapes. If none does
// but the pattern itself names a file, as "run[1]/data" may, that is the match.
std::vector<std::string> Match(const std::string& pattern);

}  // namespace rillflow::files
