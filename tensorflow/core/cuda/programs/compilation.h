// From a kernel's source to what the driver loads, through NVRTC and a cache on disk.
#pragma once

#include <string>

namespace rillflow::cuda {

// `source` may include the headers of kernels/cuda. `architecture` is 90 for compute
// capability 9.0.
std::string CompileKernel(const std::string& source, int architecture);

// RILLFLOW_KERNEL_CACHE, or else a folder in the user's cache. Empty if nothing is to be kept.
std::string KernelCacheFolder();

// As "13.0".
std::string NvrtcVersion();

}  // namespace rillflow::cuda
