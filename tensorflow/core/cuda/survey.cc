#include "tensorflow/core/cuda/survey.h"

#include <cublasLt.h>
#include <cudnn.h>

#include <cstdlib>

#include "tensorflow/core/cuda/device/driver.h"
#include "tensorflow/core/cuda/device/nccl.h"
#include "tensorflow/core/cuda/programs/compilation.h"

namespace rillflow::cuda {
namespace {

constexpr int kOldestDriver = 13000, kOldestArchitecture = 75;
constexpr char kDriverRemedy[] =
    "Install NVIDIA's driver, release 580 or later. In a container, pass the GPU in (`--gpus "
    "all`).";

std::string Dotted(int64_t version) {
  return StrCat(version / 10000, ".", version / 100 % 100, ".", version % 100);
}
std::string BlasVersion() { return Dotted(RF_IMPORT(BlasLibrary, cublasLtGetVersion)()); }
std::string CudnnVersion() { return Dotted(RF_IMPORT(CudnnLibrary, cudnnGetVersion)()); }

std::string NcclVersion() {
  int version;
  return RF_IMPORT(NcclLibrary, ncclGetVersion)(&version) == 0 ? Dotted(version) : "unknown";
}

std::string RemedyForStart(CUresult result) {
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  if (visible && (result == CUDA_ERROR_NO_DEVICE || result == CUDA_ERROR_INVALID_DEVICE)) {
    return StrCat("CUDA_VISIBLE_DEVICES is '", visible, "'. Unset it, or have it name a GPU.");
  }
  if (result == CUDA_ERROR_SYSTEM_DRIVER_MISMATCH) {
    return "The driver was updated while the machine was running. Restart the machine.";
  }
  return "See whether `nvidia-smi` lists a GPU. In a container, pass it in (`--gpus all`).";
}

}  // namespace

Survey::Survey(bool is_thorough) {
  try {
    FindGpus();
    if (gpus.empty() && !is_thorough) return;
    const bool has_nvrtc = AddLibrary("NVRTC", NvrtcLibrary(), NvrtcVersion);
    const bool has_blas = AddLibrary("cuBLASLt", BlasLibrary(), BlasVersion);
    if (!AddLibrary("cuDNN", CudnnLibrary(), CudnnVersion) || !has_nvrtc || !has_blas) gpus.clear();
    if (!is_thorough) return;
    if (gpus.size() > 1) AddLibrary("NCCL", NcclLibrary(), NcclVersion);
    const std::string cache = KernelCacheFolder();
    findings.push_back({"Kernel cache", cache.empty() ? "none" : cache});
  } catch (const Error& error) {
    findings.push_back({"CUDA", error.message(), kDriverRemedy});
    gpus.clear();
  }
}

void Survey::FindGpus() {
  if (!DriverLibrary().is_loaded()) {
    return findings.push_back(
        {"Driver", StrCat("not found: ", DriverLibrary().failure()), kDriverRemedy});
  }
  int version, count;
  RF_DRIVER(cuDriverGetVersion, &version);
  const std::string state =
      StrCat("for CUDA ", version / 1000, ".", version % 1000 / 10, ", ", DriverLibrary().path());
  if (version < kOldestDriver) {
    return findings.push_back({"Driver", StrCat(state, ", but CUDA 13 is needed"), kDriverRemedy});
  }
  findings.push_back({"Driver", state});
  if (const CUresult result = RF_IMPORT(DriverLibrary, cuInit)(0); result != CUDA_SUCCESS) {
    return findings.push_back({"GPUs", StrCat("none: ", Explain(result)), RemedyForStart(result)});
  }
  RF_DRIVER(cuDeviceGetCount, &count);
  for (int ordinal = 0; ordinal < count; ++ordinal) AddGpu(ordinal);
}

void Survey::AddGpu(int ordinal) {
  CUdevice device;
  char name[256];
  size_t bytes;
  RF_DRIVER(cuDeviceGet, &device, ordinal);
  RF_DRIVER(cuDeviceGetName, name, sizeof(name), device);
  RF_DRIVER(cuDeviceTotalMem, &bytes, device);
  const auto attribute = [&](CUdevice_attribute which) {
    int value;
    RF_DRIVER(cuDeviceGetAttribute, &value, which, device);
    return value;
  };
  const PhysicalGpu gpu{ordinal, name, attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
                        attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)};
  const char* const remedy =
      10 * gpu.major + gpu.minor < kOldestArchitecture
          ? "This GPU is too old for CUDA 13, which needs compute capability 7.5."
      : !attribute(CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED)
          ? "Its driver offers no memory pools. On a virtual GPU, turn on unified memory."
          : "";
  findings.push_back({StrCat("CUDA device ", ordinal),
                      StrCat(gpu.name, ", compute capability ", gpu.major, ".", gpu.minor, ", ",
                             bytes >> 20, " MiB"),
                      remedy});
  if (!*remedy) gpus.push_back(gpu);
}

bool Survey::AddLibrary(const char* name, const Library& library, std::string (*version)()) {
  if (library.is_loaded()) {
    findings.push_back({name, StrCat(version(), ", ", library.path())});
  } else {
    findings.push_back({name, StrCat("not found: ", library.failure()),
                        "Install NVIDIA's libraries with `pip install 'rillflow[cuda]'`."});
  }
  return library.is_loaded();
}

}  // namespace rillflow::cuda
