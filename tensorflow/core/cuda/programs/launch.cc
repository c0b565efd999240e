#include "tensorflow/core/cuda/programs/launch.h"

#include <algorithm>
#include <bit>
#include <unordered_map>

#include "tensorflow/core/cuda/programs/compilation.h"

namespace rillflow::cuda {
namespace {

std::string EntryName(const std::string& key) { return key.substr(0, key.find('<')) + "Kernel"; }

class LoadedKernels {
 public:
  CUfunction Find(const std::string& key, FunctionRef<std::string()> write) {
    std::unique_lock lock(mutex_);
    if (const auto found = kernels_.find(key); found != kernels_.end()) return found->second;
    lock.unlock();
    const std::string image = CompileKernel(write(), Gpu::Current().architecture());
    CUmodule module;
    CUfunction kernel;
    RF_DRIVER(cuModuleLoadData, &module, image.data());
    RF_DRIVER(cuModuleGetFunction, &kernel, module, EntryName(key).c_str());
    lock.lock();
    return kernels_.emplace(key, kernel).first->second;
  }

 private:
  std::mutex mutex_;
  std::unordered_map<std::string, CUfunction> kernels_;
};

}  // namespace

std::string_view TypeName(DType dtype) {
  if (dtype == DType::kFloat32) return "float";
  if (dtype == DType::kFloat64) return "double";
  if (dtype == DType::kBool) return "bool";
  if (kHalves.contains(dtype)) return dtype == DType::kFloat16 ? "Float16" : "BFloat16";
  const std::string_view unsigned_name = BytesTypeName(DTypeSize(dtype));
  return kSignedIntegers.contains(dtype) ? unsigned_name.substr(1) : unsigned_name;
}

std::string_view BytesTypeName(int64_t bytes) {
  constexpr std::string_view kNames[] = {"uint8_t", "uint16_t", "uint32_t", "uint64_t",
                                         "SixteenBytes"};
  return kNames[std::countr_zero<uint64_t>(bytes)];
}

void LaunchSource(const std::string& key, FunctionRef<std::string()> write, int64_t blocks,
                  const void* arguments) {
  // Far within a grid's limit, and few enough for a thread's number to fit in 29 bits.
  constexpr int64_t kMostBlocks = 1 << 21;
  if (blocks == 0) return;
  const CUfunction kernel = PerGpu<LoadedKernels>().Find(key, write);
  void* parameters[] = {const_cast<void*>(arguments)};
  RF_DRIVER(cuLaunchKernel, kernel, std::min(blocks, kMostBlocks), 1, 1, kThreads, 1, 1, 0,
            Gpu::Current().Queue(), parameters, nullptr);
}

void LaunchBody(std::string_view header, const std::string& body, int64_t blocks,
                const void* arguments) {
  const auto write = [&] {
    return StrCat("#include \"tensorflow/core/kernels/cuda/", header,
                  "\"\nnamespace rillflow::cuda {\nRF_KERNEL(", EntryName(body),
                  ", decltype(ArgumentsOf(", body, "))) { ", body, "(arguments); }\n}\n");
  };
  LaunchSource(body, write, blocks, arguments);
}

}  // namespace rillflow::cuda
