#pragma once

#include "tensorflow/core/platform/file_system.h"

namespace rillflow::files {

std::unique_ptr<FileSystem> NewLocalFileSystem();
std::unique_ptr<FileSystem> NewRamFileSystem();

// Throws the error that stands for an errno value, as "path; No such file or directory".
[[noreturn]] void ThrowFileError(std::string_view path, int number);

}  // namespace rillflow::files
