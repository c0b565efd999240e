// A plugin's file system, as the core sees it.
#pragma once

#include "tensorflow/c/basics/status.h"
#include "tensorflow/c/experimental/filesystem/filesystem_interface.h"
#include "tensorflow/core/platform/file_system.h"
#include "tensorflow/core/platform/function_ref.h"

namespace rillflow::c {

class PluginFileSystem : public files::FileSystem {
 public:
  // Copies the tables and calls `init`. Throws if they are of another version or incomplete.
  PluginFileSystem(const TF_FilesystemPluginOps& scheme, void (*free)(void*));
  ~PluginFileSystem() override;

  std::unique_ptr<files::ReadableFile> OpenForReading(const std::string& path) override;
  std::unique_ptr<files::WritableFile> OpenForWriting(const std::string& path,
                                                      bool append) override;
  std::optional<files::FileStatus> Stat(const std::string& path) override;
  std::vector<std::string> List(const std::string& directory) override;
  void MakeDirectory(const std::string& path) override;
  void RemoveFile(const std::string& path) override;
  void RemoveTree(const std::string& path) override;
  void Rename(const std::string& from, const std::string& to) override;

  void SetOption(const TF_Filesystem_Option& option);
  void ForEachOption(FunctionRef<void(const TF_Filesystem_Option&)> visit);

 private:
  class Reader;
  class Writer;

  std::string Translate(const std::string& path);
  // Calls an entry of the table with the translated path, the arguments and a status.
  template <typename Entry, typename... Arguments>
  TF_Status Try(Entry entry, const char* entry_name, const std::string& path,
                Arguments... arguments);
  bool IsDirectory(const std::string& path);
  void Free(const TF_Filesystem_Option& option);

  void (*const free_)(void*);
  const TF_FilesystemOps ops_;
  const TF_RandomAccessFileOps reading_;
  const TF_WritableFileOps writing_;
  TF_Filesystem system_ = {};
};

}  // namespace rillflow::c
