// Finding, dividing and measuring the GPUs.
#include "tensorflow/core/runtime/gpus.h"

#include "tensorflow/core/runtime/host_language.h"
#include "tensorflow/python/bindings/casters.h"

namespace rillflow::python {
namespace {

Accelerator& AsGpu(Device& device) {
  auto* gpu = dynamic_cast<Accelerator*>(&device);
  RF_REQUIRE(gpu, device.name(), " is not a GPU");
  return *gpu;
}

RF_BINDINGS(Gpus) {
  GpuSettings& settings = GpuSettings::Get();
  for (py::handle folder : py::module_::import("sys").attr("path")) {
    const auto path = py::reinterpret_steal<py::object>(PyUnicode_EncodeFSDefault(folder.ptr()));
    path ? settings.package_folders.push_back(PyBytes_AS_STRING(path.ptr())) : PyErr_Clear();
  }
  module.def("tensor_float_32", [&settings] { return settings.allows_tensor_float_32.load(); });
  module.def("set_tensor_float_32", [&settings](bool on) { settings.allows_tensor_float_32 = on; });
  module.def("set_deterministic", [&settings](bool on) { settings.is_deterministic = on; });

  module.def("has_gpu_backend", HasGpuBackend);
  module.def("physical_gpus", [] {
    py::list gpus;
    for (const PhysicalGpu& gpu : PhysicalGpus()) {
      gpus.append(py::make_tuple(gpu.name, gpu.major, gpu.minor));
    }
    return gpus;
  });
  module.def("diagnose_gpus", [] {
    py::list findings;
    for (const auto& [subject, state, remedy] : DiagnoseGpus()) {
      findings.append(py::make_tuple(subject, state, remedy));
    }
    return findings;
  });
  module.def("set_logical_gpus", [](const std::vector<std::tuple<int, int64_t, int>>& given) {
    std::vector<LogicalGpu> parts;
    for (const auto& [physical, limit, priority] : given)
      parts.push_back({physical, limit, priority});
    return SetLogicalGpus(std::move(parts));
  });

  module.def("gpu_ordinal", [](Device& device) { return AsGpu(device).ordinal(); });
  module.def("gpu_memory_stats", [](Device& device) {
    const MemoryStats stats = AsGpu(device).memory_stats();
    return std::tuple(stats.in_use, stats.peak, stats.cached);
  });
  module.def("reset_gpu_peak_memory", [](Device& device) { AsGpu(device).ResetPeakMemory(); });
  module.def("release_gpu_memory", [](Device& device) { AsGpu(device).ReleaseCachedMemory(); });
  module.def("wait_for_gpus", [] {
    const BlockingRegion waiting;
    for (Accelerator* gpu : Gpus()) gpu->Synchronize();
  });
}

}  // namespace
}  // namespace rillflow::python
