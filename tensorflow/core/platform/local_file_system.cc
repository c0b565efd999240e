#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "tensorflow/core/platform/built_in_file_systems.h"
#include "tensorflow/core/platform/file_signals.h"
#include "tensorflow/core/platform/forks/forks.h"

namespace rillflow::files {
namespace {

Code CodeOf(int number) {
  switch (number) {
    case ENOENT:
    case ENODEV:
    case ENXIO:
      return Code::kNotFound;
    case EEXIST:
      return Code::kAlreadyExists;
    case EPERM:
    case EACCES:
    case EROFS:
      return Code::kPermissionDenied;
    case ENOTEMPTY:
    case EISDIR:
    case ENOTDIR:
    case EBADF:
    case EBUSY:
    case EPIPE:
      return Code::kFailedPrecondition;
    case ENOSPC:
    case EDQUOT:
    case EMFILE:
    case ENFILE:
    case ENOMEM:
    case EFBIG:
      return Code::kResourceExhausted;
    case EINVAL:
    case ENAMETOOLONG:
    case ESPIPE:
      return Code::kInvalidArgument;
    case EXDEV:
    case ENOTSUP:
      return Code::kUnimplemented;
    default:
      return Code::kUnknown;
  }
}

// Repeats a system call that a signal interrupted.
template <typename Call>
auto Uninterrupted(const Call& call) {
  auto result = call();
  for (; result < 0 && errno == EINTR; result = call()) {
    if (handle_signals) handle_signals();
  }
  return result;
}

template <typename Call>
auto Checked(std::string_view path, const Call& call) {
  const auto result = Uninterrupted(call);
  if (result < 0) ThrowFileError(path, errno);
  return result;
}

const char* Native(const std::string& path) {
  return path.c_str() + (path.starts_with("file://") ? std::strlen("file://") : 0);
}

class Descriptor {
 public:
  Descriptor(const std::string& path, int flags)
      : path_(path),
        number_(Checked(path, [&] { return open(Native(path), flags | O_CLOEXEC, 0666); })) {}
  Descriptor(const Descriptor&) = delete;
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  const std::string& path() const { return path_; }
  int number() const { return number_; }

  struct stat Status() const {
    struct stat status;
    Checked(path_, [&] { return fstat(number_, &status); });
    return status;
  }

  void Close() {
    if (number_ >= 0 && close(std::exchange(number_, -1)) < 0) ThrowFileError(path_, errno);
  }

 private:
  std::string path_;
  int number_;
};

class LocalReadableFile : public ReadableFile {
 public:
  explicit LocalReadableFile(const std::string& path) : file_(path, O_RDONLY) {
    const mode_t mode = file_.Status().st_mode;
    if (S_ISDIR(mode)) ThrowFileError(path, EISDIR);
    is_seekable_ = S_ISREG(mode) || S_ISBLK(mode);
  }

  size_t Read(int64_t offset, size_t count, char* to) override {
    if (!is_seekable_ && offset != position_) ThrowFileError(file_.path(), ESPIPE);
    size_t done = 0;
    while (done < count) {
      const ssize_t got = Checked(file_.path(), [&] {
        if (is_seekable_) return pread(file_.number(), to + done, count - done, offset + done);
        const IdleScope idle;
        return read(file_.number(), to + done, count - done);
      });
      if (got == 0) break;
      done += got;
      // If a Ctrl-C drops these bytes, the next read fails rather than skipping them.
      if (!is_seekable_) position_ += got;
    }
    return done;
  }

  int64_t Size() override { return is_seekable_ ? file_.Status().st_size : -1; }

 private:
  Descriptor file_;
  bool is_seekable_;
  int64_t position_ = 0;
};

class LocalWritableFile : public WritableFile {
 public:
  LocalWritableFile(const std::string& path, bool append)
      : file_(path, O_WRONLY | O_CREAT | (append ? O_APPEND : O_TRUNC)) {}

  void Append(std::string_view bytes) override {
    while (!bytes.empty()) {
      bytes.remove_prefix(
          Checked(file_.path(), [&] { return write(file_.number(), bytes.data(), bytes.size()); }));
    }
  }

  void Close() override { file_.Close(); }

 private:
  Descriptor file_;
};

struct DirectoryLock {
  explicit DirectoryLock(const std::string& path)
      : directory(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW) {
    const IdleScope idle;
    // Some network file systems have no locks, and are used without.
    Uninterrupted([&] { return flock(directory.number(), LOCK_EX); });
  }
  // Closing would not do, since a forked child may share the descriptor.
  ~DirectoryLock() { flock(directory.number(), LOCK_UN); }

  Descriptor directory;
};

class LocalFileSystem : public FileSystem {
 public:
  std::unique_ptr<ReadableFile> OpenForReading(const std::string& path) override {
    return std::make_unique<LocalReadableFile>(path);
  }

  std::unique_ptr<WritableFile> OpenForWriting(const std::string& path, bool append) override {
    return std::make_unique<LocalWritableFile>(path, append);
  }

  std::optional<FileStatus> Stat(const std::string& path) override {
    struct stat status;
    if (stat(Native(path), &status) < 0) return std::nullopt;
    return FileStatus{status.st_size,
                      status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec,
                      S_ISDIR(status.st_mode)};
  }

  std::vector<std::string> List(const std::string& path) override {
    const std::unique_ptr<DIR, int (*)(DIR*)> directory(opendir(Native(path)), closedir);
    if (!directory) ThrowFileError(path, errno);
    std::vector<std::string> names;
    while (const dirent* entry = readdir(directory.get())) {
      const std::string_view name = entry->d_name;
      if (name != "." && name != "..") names.emplace_back(name);
    }
    return names;
  }

  void MakeDirectory(const std::string& path) override {
    if (mkdir(Native(path), 0777) < 0 && errno != EEXIST) ThrowFileError(path, errno);
  }

  void RemoveFile(const std::string& path) override {
    Checked(path, [&] { return unlink(Native(path)); });
  }

  void RemoveTree(const std::string& path) override {
    // A trailing slash would have a link followed.
    if (path.size() > 1 && path.back() == '/') return RemoveTree(path.substr(0, path.size() - 1));
    struct stat status;
    Checked(path, [&] { return lstat(Native(path), &status); });
    if (!S_ISDIR(status.st_mode)) return RemoveFile(path);
    for (const std::string& name : List(path)) RemoveTree(JoinPath(path, name));
    Checked(path, [&] { return rmdir(Native(path)); });
  }

  void Rename(const std::string& from, const std::string& to) override {
    Checked(StrCat(from, " to ", to), [&] { return rename(Native(from), Native(to)); });
  }

  void CopyPermissions(const std::string& from, const std::string& to) override {
    struct stat source, target;
    if (stat(Native(from), &source) < 0 || stat(Native(to), &target) < 0) return;
    // Somebody else's file, or one on a file system without modes, stays as it is.
    if (S_ISREG(source.st_mode) && S_ISREG(target.st_mode))
      chmod(Native(to), source.st_mode & 0777);
  }

  void Sync(const std::string& path) override {
    const Descriptor file(path.empty() ? "." : path, O_RDONLY);
    const int result = Uninterrupted([&] { return fsync(file.number()); });
    if (result < 0 && errno != EINVAL && errno != ENOTSUP) ThrowFileError(path, errno);
  }

  std::shared_ptr<void> LockDirectory(const std::string& path) override {
    // The previous holder may remove the directory at any point.
    while (true) {
      MakeDirectory(path);
      try {
        const auto lock = std::make_shared<DirectoryLock>(path);
        struct stat now;
        if (stat(Native(path), &now) == 0 && now.st_ino == lock->directory.Status().st_ino) {
          return lock;
        }
      } catch (const Error& error) {
        if (error.code() != Code::kNotFound) throw;
      }
    }
  }

  std::string Resolve(const std::string& path) override {
    std::string existing = Native(path), rest;
    while (true) {
      const std::unique_ptr<char, void (*)(void*)> real(
          realpath(existing.empty() ? "." : existing.c_str(), nullptr), free);
      if (real) return FileSystem::Resolve(JoinPath(real.get(), rest));
      if (existing == DirectoryOf(existing)) ThrowFileError(path, errno);
      rest = BaseName(existing) + '/' + rest;
      existing = DirectoryOf(existing);
    }
  }
};

}  // namespace

void (*handle_signals)() = nullptr;

void ThrowFileError(std::string_view path, int number) {
  Throw(CodeOf(number), path, "; ", std::strerror(number));
}

std::unique_ptr<FileSystem> NewLocalFileSystem() { return std::make_unique<LocalFileSystem>(); }

}  // namespace rillflow::files
