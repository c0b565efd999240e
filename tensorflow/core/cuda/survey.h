// Which GPUs can be used, and why the others cannot.
#pragma once

#include "tensorflow/core/cuda/device/library.h"
#include "tensorflow/core/runtime/gpus.h"

namespace rillflow::cuda {

struct Survey {
  // Unless it is thorough, it stops at the first thing that rules out every GPU.
  explicit Survey(bool is_thorough);

  std::vector<PhysicalGpu> gpus;
  std::vector<Finding> findings;

 private:
  void FindGpus();
  void AddGpu(int ordinal);
  bool AddLibrary(const char* name, const Library& library, std::string (*version)());
};

}  // namespace rillflow::cuda
