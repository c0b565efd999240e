#include "tensorflow/c/plugins/file_system.h"

#include <algorithm>
#include <cstring>

namespace rillflow::c {
namespace {

template <typename Table>
Table CopyTable(const Table* table, int abi, size_t size) {
  Table copy = {};
  if (!table) return copy;
  if (abi != TF_FILESYSTEM_OPS_ABI) {
    Throw(Code::kFailedPrecondition, "the plugin has the ABI ", abi, ", but ",
          TF_FILESYSTEM_OPS_ABI, " is needed");
  }
  std::memcpy(&copy, table, std::min(size, sizeof copy));
  if (!copy.cleanup) Throw(Code::kFailedPrecondition, "each of a plugin's tables needs `cleanup`");
  return copy;
}

template <typename Entry>
Entry Provided(Entry entry, const char* name, const std::string& path) {
  if (!entry) Throw(Code::kUnimplemented, "the file system of ", path, " has no ", name);
  return entry;
}

void Check(const TF_Status& status, const std::string& path) {
  if (!status.ok()) Throw(static_cast<Code>(status.code), path, ": ", status.message);
}

}  // namespace

// An entry of the table, and its name.
#define RF_ENTRY(name) ops_.name, #name

template <typename Entry, typename... Arguments>
TF_Status PluginFileSystem::Try(Entry entry, const char* entry_name, const std::string& path,
                                Arguments... arguments) {
  TF_Status status;
  Provided(entry, entry_name, path)(&system_, Translate(path).c_str(), arguments..., &status);
  return status;
}

class PluginFileSystem::Reader : public files::ReadableFile {
 public:
  Reader(PluginFileSystem& system, const std::string& path) : system_(system), path_(path) {
    Provided(system.reading_.read, "read", path);
    Check(system.Try(system.RF_ENTRY(new_random_access_file), path, &file_), path);
  }
  ~Reader() override { system_.reading_.cleanup(&file_); }

  size_t Read(int64_t offset, size_t count, char* to) override {
    TF_Status status;
    const int64_t read = count ? system_.reading_.read(&file_, offset, count, to, &status) : 0;
    if (status.code != TF_OUT_OF_RANGE) Check(status, path_);
    return std::clamp<int64_t>(read, 0, count);
  }

  int64_t Size() override {
    if (!system_.ops_.stat && !system_.ops_.get_file_size) return -1;
    return system_.Stat(path_).value_or(files::FileStatus{-1}).length;
  }

 private:
  PluginFileSystem& system_;
  const std::string path_;
  TF_RandomAccessFile file_ = {};
};

class PluginFileSystem::Writer : public files::WritableFile {
 public:
  Writer(PluginFileSystem& system, const std::string& path, bool append)
      : ops_(system.writing_), path_(path) {
    Provided(ops_.append, "append", path);
    Check(append ? system.Try(system.RF_ENTRY(new_appendable_file), path, &file_)
                 : system.Try(system.RF_ENTRY(new_writable_file), path, &file_),
          path);
  }
  ~Writer() override {
    Guard(nullptr, [&] { Close(); });
    ops_.cleanup(&file_);
  }

  void Append(std::string_view bytes) override {
    if (is_closed_) Throw(Code::kFailedPrecondition, path_, " is closed");
    Call(ops_.append, bytes.data(), bytes.size());
  }

  void Flush() override {
    if (!is_closed_) Call(ops_.flush);
  }

  void Close() override {
    if (!std::exchange(is_closed_, true)) Call(ops_.close);
  }

 private:
  template <typename Entry, typename... Arguments>
  void Call(Entry entry, Arguments... arguments) {
    TF_Status status;
    if (entry) entry(&file_, arguments..., &status);
    Check(status, path_);
  }

  const TF_WritableFileOps& ops_;
  const std::string path_;
  TF_WritableFile file_ = {};
  bool is_closed_ = false;
};

PluginFileSystem::PluginFileSystem(const TF_FilesystemPluginOps& scheme, void (*free)(void*))
    : free_(free),
      ops_(CopyTable(scheme.filesystem_ops, scheme.filesystem_ops_abi, scheme.filesystem_ops_size)),
      reading_(CopyTable(scheme.random_access_file_ops, scheme.random_access_file_ops_abi,
                         scheme.random_access_file_ops_size)),
      writing_(CopyTable(scheme.writable_file_ops, scheme.writable_file_ops_abi,
                         scheme.writable_file_ops_size)) {
  if (!ops_.init) Throw(Code::kFailedPrecondition, "a file system needs `init`");
  TF_Status status;
  ops_.init(&system_, &status);
  status.ThrowIfFailed();
}

PluginFileSystem::~PluginFileSystem() { ops_.cleanup(&system_); }

std::string PluginFileSystem::Translate(const std::string& path) {
  if (!ops_.translate_name) {
    const size_t start = path.find('/', files::SchemeOf(path).size() + std::strlen("://"));
    return Resolve(start == path.npos ? "/" : path.substr(start));
  }
  const std::unique_ptr<char, void (*)(void*)> name(ops_.translate_name(&system_, path.c_str()),
                                                    free_);
  RF_REQUIRE(name, "the file system cannot translate the name ", path);
  return name.get();
}

std::unique_ptr<files::ReadableFile> PluginFileSystem::OpenForReading(const std::string& path) {
  return std::make_unique<Reader>(*this, path);
}

std::unique_ptr<files::WritableFile> PluginFileSystem::OpenForWriting(const std::string& path,
                                                                      bool append) {
  return std::make_unique<Writer>(*this, path, append);
}

std::optional<files::FileStatus> PluginFileSystem::Stat(const std::string& path) {
  TF_FileStatistics found = {};
  TF_Status status =
      ops_.stat ? Try(RF_ENTRY(stat), path, &found) : Try(RF_ENTRY(path_exists), path);
  // The second code says that a parent is a file.
  if (status.code == TF_NOT_FOUND || status.code == TF_FAILED_PRECONDITION) return std::nullopt;
  Check(status, path);
  if (!ops_.stat) {
    const std::string name = Translate(path);
    TF_Status of_kind;  // Some plugins answer "no" with an error.
    found.is_directory =
        ops_.is_directory && ops_.is_directory(&system_, name.c_str(), &of_kind) && of_kind.ok();
    if (!found.is_directory && ops_.get_file_size)
      found.length = ops_.get_file_size(&system_, name.c_str(), &status);
    Check(status, path);
  }
  return files::FileStatus{found.length, found.mtime_nsec, found.is_directory};
}

bool PluginFileSystem::IsDirectory(const std::string& path) {
  return Stat(path).value_or(files::FileStatus()).is_directory;
}

std::vector<std::string> PluginFileSystem::List(const std::string& directory) {
  TF_Status status;
  char** entries = nullptr;
  const int count = Provided(RF_ENTRY(get_children), directory)(
      &system_, Translate(directory).c_str(), &entries, &status);
  Check(status, directory);
  std::vector<std::string> names;
  for (char* entry : ArrayOf(entries, count, "children")) {
    std::string& name = names.emplace_back(RequiredText(entry, "a child"));
    if (name.ends_with('/')) name.pop_back();  // As object stores name directories.
    free_(entry);
  }
  if (entries) free_(entries);
  std::erase_if(
      names, [](const std::string& name) { return name.empty() || name == "." || name == ".."; });
  return names;
}

void PluginFileSystem::MakeDirectory(const std::string& path) {
  const TF_Status status = !ops_.create_dir && ops_.recursively_create_dir
                               ? Try(RF_ENTRY(recursively_create_dir), path)
                               : Try(RF_ENTRY(create_dir), path);
  if (status.code != TF_ALREADY_EXISTS || !IsDirectory(path)) Check(status, path);
}

void PluginFileSystem::RemoveFile(const std::string& path) {
  Check(Try(RF_ENTRY(delete_file), path), path);
}

void PluginFileSystem::RemoveTree(const std::string& path) {
  if (!IsDirectory(path)) return RemoveFile(path);
  if (uint64_t files_left = 0, directories_left = 0; ops_.delete_recursively) {
    return Check(Try(RF_ENTRY(delete_recursively), path, &files_left, &directories_left), path);
  }
  for (const std::string& name : List(path)) RemoveTree(files::JoinPath(path, name));
  // In an object store, a directory goes with its last file.
  if (const TF_Status status = Try(RF_ENTRY(delete_dir), path); status.code != TF_NOT_FOUND)
    Check(status, path);
}

void PluginFileSystem::Rename(const std::string& from, const std::string& to) {
  if (Resolve(from) == Resolve(to) && Stat(from)) return;
  if (IsDirectory(from)) {  // Plugins need only rename files.
    RF_REQUIRE(!files::IsInside(from, to), "cannot move ", from, " into itself");
    MakeDirectory(to);
    for (const std::string& name : List(from))
      Rename(files::JoinPath(from, name), files::JoinPath(to, name));
    if (Stat(from)) RemoveTree(from);
    return;
  }
  if (ops_.rename_file) return Check(Try(RF_ENTRY(rename_file), from, Translate(to).c_str()), from);
  if (ops_.copy_file) {
    Check(Try(RF_ENTRY(copy_file), from, Translate(to).c_str()), from);
  } else {
    files::Copy(from, to);
  }
  RemoveFile(from);
}

void PluginFileSystem::SetOption(const TF_Filesystem_Option& option) {
  const TF_Filesystem_Option_Value& value = Required(option.value, "the option's value");
  RF_REQUIRE(option.name && value.type_tag >= 0 && value.type_tag < TF_Filesystem_Num_Option_Types,
             "an option needs a name and one of the three types");
  ArrayOf(value.values, value.num_values, "values");
  TF_Status status;
  if (ops_.set_filesystem_configuration_option) {
    ops_.set_filesystem_configuration_option(&system_, &option, &status);
  } else if (ops_.set_filesystem_configuration) {
    ops_.set_filesystem_configuration(&system_, &option, 1, &status);
  } else {
    Throw(Code::kNotFound, "the file system has no option ", option.name);
  }
  status.ThrowIfFailed();
}

void PluginFileSystem::Free(const TF_Filesystem_Option& option) {
  std::vector<void*> parts = {option.name, option.description};
  if (const TF_Filesystem_Option_Value* value = option.value) {
    for (int i = 0; value->type_tag == TF_Filesystem_Option_Type_Buffer && i < value->num_values;
         ++i) {
      parts.push_back(value->values[i].buffer_val.buf);
    }
    parts.insert(parts.end(), {value->values, option.value});
  }
  std::erase(parts, nullptr);
  std::ranges::for_each(parts, free_);
}

void PluginFileSystem::ForEachOption(FunctionRef<void(const TF_Filesystem_Option&)> visit) {
  if (!ops_.get_filesystem_configuration) return;
  TF_Status status;
  TF_Filesystem_Option* options = nullptr;
  int count = 0;
  ops_.get_filesystem_configuration(&system_, &options, &count, &status);
  status.ThrowIfFailed();
  for (const TF_Filesystem_Option& option : ArrayOf(options, count, "options")) {
    visit(option);
    Free(option);
  }
  if (options) free_(options);
}

}  // namespace rillflow::c
