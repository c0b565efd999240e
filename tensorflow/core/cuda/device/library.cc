#include "tensorflow/core/cuda/device/library.h"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <cstdlib>

#include "tensorflow/core/runtime/gpus.h"

namespace rillflow::cuda {

Library::Library(std::string file, std::string_view wheel_folder) : file_(std::move(file)) {
  const auto open = [&](const std::string& path) {
    if (handle_ || (path != file_ && access(path.c_str(), F_OK) != 0)) return;
    handle_ = dlopen(path.c_str(), RTLD_LAZY);
    if (!handle_ && failure_.empty()) failure_ = dlerror();
  };
  if (const char* folder = std::getenv("RILLFLOW_CUDA_LIBRARIES")) open(StrCat(folder, "/", file_));
  if (!handle_) handle_ = dlopen(file_.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  for (const std::string& packages : GpuSettings::Get().package_folders) {
    if (!wheel_folder.empty()) open(StrCat(packages, "/nvidia/", wheel_folder, "/lib/", file_));
  }
  open(file_);
}

std::string Library::path() const {
  const link_map* map = nullptr;
  return handle_ && dlinfo(handle_, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : file_;
}

void* Library::Find(const char* function) const {
  if (void* found = handle_ ? dlsym(handle_, function) : nullptr) return found;
  Throw(Code::kFailedPrecondition,
        handle_ ? StrCat(path(), " is too old: it has no ", function) : failure_,
        ". Run `python -m tensorflow.doctor` for advice");
}

#define RF_LIBRARY(name, ...)                                  \
  const Library& name() {                                      \
    static const Library& library = *new Library(__VA_ARGS__); \
    return library;                                            \
  }

RF_LIBRARY(DriverLibrary, "libcuda.so.1", "")
RF_LIBRARY(NvrtcLibrary, "libnvrtc.so.13", "cu13")
RF_LIBRARY(BlasLibrary, "libcublasLt.so.13", "cu13")
RF_LIBRARY(CudnnLibrary, "libcudnn.so.9", "cudnn")
RF_LIBRARY(NcclLibrary, "libnccl.so.2", "nccl")

}  // namespace rillflow::cuda
