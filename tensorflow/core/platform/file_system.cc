#include "tensorflow/core/platform/file_system.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cctype>
#include <cerrno>
#include <ctime>
#include <utility>

#include "tensorflow/core/platform/built_in_file_systems.h"
#include "tensorflow/core/platform/machine.h"

namespace rillflow::files {
namespace {

// A list that only grows needs no lock, which a fork could leave held.
struct Registration {
  std::string scheme;
  std::unique_ptr<FileSystem> file_system;
  const Registration* next;
};

std::atomic<const Registration*>& Registrations() {
  static std::atomic<const Registration*> first = new Registration{
      "file", NewLocalFileSystem(), new Registration{"ram", NewRamFileSystem(), nullptr}};
  return first;
}

FileSystem* fallback = nullptr;
thread_local const FileGuard* innermost_guard = nullptr;

FileSystem* Registered(std::string_view scheme) {
  if (scheme.empty()) scheme = "file";
  for (const Registration* each = Registrations(); each; each = each->next) {
    if (each->scheme == scheme) return each->file_system.get();
  }
  return nullptr;
}

// The length of "scheme://", or 0.
size_t SchemeLength(std::string_view path) {
  const size_t length = SchemeOf(path).size();
  return length ? length + 3 : 0;
}

FileSystem& ToRead(const std::string& path) { return FileSystemFor(path, Access::kRead); }
FileSystem& ToWrite(const std::string& path) { return FileSystemFor(path, Access::kWrite); }

void RequireMemory(const std::string& path, int64_t bytes) {
  if (bytes > (1 << 24) && bytes > UsableMemory() / 2) {
    Throw(Code::kResourceExhausted, path, " is too large to be read whole");
  }
}

}  // namespace

std::shared_ptr<void> FileSystem::LockDirectory(const std::string& path) {
  MakeDirectory(path);
  return nullptr;
}

std::string FileSystem::Resolve(const std::string& path) {
  const size_t start = SchemeLength(path);
  std::vector<std::string_view> names;
  for (size_t at = start; at < path.size();) {
    const size_t end = std::min(path.find('/', at), path.size());
    const std::string_view name(path.data() + at, end - at);
    if (name == "..") {
      if (!names.empty()) names.pop_back();
    } else if (!name.empty() && name != ".") {
      names.push_back(name);
    }
    at = end + 1;
  }
  return (start ? path.substr(0, start) : "/") + StrJoin(names, "/");
}

void RegisterFileSystem(const std::string& scheme, std::unique_ptr<FileSystem> file_system) {
  if (Registered(scheme)) {
    Throw(Code::kAlreadyExists, "the file system scheme '", scheme, "' is already registered");
  }
  auto* added = new Registration{scheme, std::move(file_system), Registrations()};
  while (!Registrations().compare_exchange_weak(added->next, added)) {
  }
}

void SetFallbackFileSystem(std::unique_ptr<FileSystem> file_system) {
  fallback = file_system.release();
}

std::vector<std::string> RegisteredSchemes() {
  std::vector<std::string> schemes = {""};
  for (const Registration* each = Registrations(); each; each = each->next) {
    schemes.push_back(each->scheme);
  }
  return schemes;
}

FileGuard::FileGuard() : outer_(std::exchange(innermost_guard, this)) {}
FileGuard::~FileGuard() { innermost_guard = outer_; }

FileSystem& FileSystemFor(const std::string& path, Access access) {
  RF_REQUIRE(path.find('\0') == std::string::npos, "the path that starts with '", path.c_str(),
             "' holds a null byte");
  if (innermost_guard) {
    struct Suspension {
      ~Suspension() { innermost_guard = first; }
      const FileGuard* first;
    } const suspended{std::exchange(innermost_guard, nullptr)};
    for (const FileGuard* guard = suspended.first; guard; guard = guard->outer_) {
      guard->Check(path, access);
    }
  }
  if (FileSystem* found = Registered(SchemeOf(path))) return *found;
  if (fallback) return *fallback;
  Throw(Code::kUnimplemented, "File system scheme '", SchemeOf(path), "' not implemented (file: '",
        path, "')");
}

std::string_view SchemeOf(std::string_view path) {
  const std::string_view scheme = path.substr(0, path.find("://"));
  const auto is_allowed = [](unsigned char c) {
    return std::isalnum(c) || c == '.' || c == '+' || c == '-';
  };
  if (scheme.size() == path.size() || !std::isalpha(static_cast<unsigned char>(path[0]))) return {};
  return std::all_of(scheme.begin(), scheme.end(), is_allowed) ? scheme : std::string_view();
}

std::string JoinPath(std::string_view directory, std::string_view name) {
  std::string path(directory);
  if (!path.empty() && path.back() != '/') path += '/';
  return path += name;
}

std::string DirectoryOf(std::string_view path) {
  const size_t start = SchemeLength(path), slash = path.rfind('/');
  if (slash == path.npos || slash < start) return std::string(path.substr(0, start));
  return std::string(path.substr(0, slash == start ? slash + 1 : slash));
}

std::string BaseName(std::string_view path) {
  return std::string(path.substr(path.rfind('/') + 1));
}

bool IsInside(const std::string& directory, const std::string& path) {
  // Compared before anything is asked of a file system that may be remote.
  if (Registered(SchemeOf(directory)) != Registered(SchemeOf(path))) return false;
  FileSystem& system = ToRead(directory);
  return JoinPath(system.Resolve(path), "").starts_with(JoinPath(system.Resolve(directory), ""));
}

std::unique_ptr<ReadableFile> OpenForReading(const std::string& path) {
  return ToRead(path).OpenForReading(path);
}

std::unique_ptr<WritableFile> OpenForWriting(const std::string& path, bool append) {
  return ToWrite(path).OpenForWriting(path, append);
}

FileStatus Stat(const std::string& path) {
  const std::optional<FileStatus> status = ToRead(path).Stat(path);
  if (!status) ThrowFileError(path, ENOENT);
  return *status;
}

bool Exists(const std::string& path) { return ToRead(path).Stat(path).has_value(); }

bool IsDirectory(const std::string& path) {
  return ToRead(path).Stat(path).value_or(FileStatus()).is_directory;
}

std::vector<std::string> List(const std::string& directory) {
  std::vector<std::string> names = ToRead(directory).List(directory);
  std::sort(names.begin(), names.end());
  return names;
}

void MakeDirectory(const std::string& path) { ToWrite(path).MakeDirectory(path); }

void MakeDirectories(const std::string& path) {
  std::vector<std::string> missing;
  for (std::string each = path; each.size() > SchemeLength(each); each = DirectoryOf(each)) {
    if (const std::optional<FileStatus> status = ToWrite(each).Stat(each)) {
      if (!status->is_directory) ThrowFileError(each, ENOTDIR);
      break;
    }
    missing.push_back(each);
    if (each == DirectoryOf(each)) break;
  }
  for (; !missing.empty(); missing.pop_back()) MakeDirectory(missing.back());
}

void RemoveFile(const std::string& path) { ToWrite(path).RemoveFile(path); }
void RemoveTree(const std::string& path) { ToWrite(path).RemoveTree(path); }
void Sync(const std::string& path) { ToWrite(path).Sync(path); }

void Rename(const std::string& from, const std::string& to) {
  FileSystem& system = ToWrite(from);
  if (&system != &ToWrite(to) || (&system == fallback && SchemeOf(from) != SchemeOf(to))) {
    Throw(Code::kUnimplemented, "cannot rename ", from, " to ", to,
          ", which is on another file system; copy it instead");
  }
  system.Rename(from, to);
}

void Copy(const std::string& from, const std::string& to) {
  FileSystem& system = ToRead(from);
  const bool is_one_system = &system == &ToWrite(to);
  const std::unique_ptr<ReadableFile> source = OpenForReading(from);
  // Opening the target would empty the source.
  if (is_one_system && system.Resolve(from) == system.Resolve(to)) return;
  const std::unique_ptr<WritableFile> target = OpenForWriting(to);
  if (is_one_system) system.CopyPermissions(from, to);
  std::string block(1 << 20, '\0');
  int64_t offset = 0;
  while (const size_t count = source->Read(offset, block.size(), block.data())) {
    target->Append({block.data(), count});
    offset += count;
  }
  target->Close();
}

std::string ReadFile(const std::string& path) {
  const std::unique_ptr<ReadableFile> file = OpenForReading(path);
  std::string bytes;
  // The length is only a hint: pipes have none, and those in /proc are zero.
  for (size_t wanted = std::max<int64_t>(file->Size(), 255) + 1;; wanted = bytes.size()) {
    const size_t start = bytes.size();
    RequireMemory(path, start + wanted);
    bytes.resize(start + wanted);
    const size_t count = file->Read(start, wanted, bytes.data() + start);
    bytes.resize(start + count);
    if (count < wanted) return bytes;
  }
}

void WriteFile(const std::string& path, std::string_view bytes) {
  const std::unique_ptr<WritableFile> file = OpenForWriting(path);
  file->Append(bytes);
  file->Close();
}

void WriteFileAtomically(const std::string& path, std::string_view bytes) {
  static std::atomic<int> count = 0;
  timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  const std::string draft = StrCat(path, ".tmp", getpid(), "-", now.tv_nsec, "-", count++);
  try {
    WriteFile(draft, bytes);
    Sync(draft);
    Rename(draft, path);
  } catch (const Error&) {
    if (Exists(draft)) RemoveFile(draft);
    throw;
  }
  Sync(DirectoryOf(path));
}

}  // namespace rillflow::files
