// The context's devices, the thread's scopes, and the settings of the process.
#include "tensorflow/core/kernels/cpu/simd/targets.h"
#include "tensorflow/core/platform/allocator.h"
#include "tensorflow/core/platform/thread_pool.h"
#include "tensorflow/core/runtime/async_executor.h"
#include "tensorflow/core/runtime/small_elementwise.h"
#include "tensorflow/core/runtime/thread_options.h"
#include "tensorflow/python/bindings/casters.h"

namespace rillflow::python {
namespace {

PyObject* ExecutingEagerly(PyObject*, PyObject*) {
  return PyBool_FromLong(!ThreadState::Get().tracer);
}

PyMethodDef mode_functions[] = {{"executing_eagerly", ExecutingEagerly, METH_NOARGS}, {}};

void DefineFlag(py::module_& module, const std::string& name, std::atomic<bool>& flag) {
  module.def(name.c_str(), [&flag] { return flag.load(); });
  module.def(("set_" + name).c_str(), [&flag](bool enabled) { flag = enabled; });
}

RF_BINDINGS(Settings) {
  if (PyModule_AddFunctions(module.ptr(), mode_functions) < 0) throw py::error_already_set();
  Context& context = Context::Default();
  constexpr auto kBorrowed = py::return_value_policy::reference;
  py::class_<Device>(module, "Device")
      .def_property_readonly("name", &Device::name)
      .def_property_readonly("type", &Device::type)
      .def_property_readonly("index", &Device::index);
  module.def(
      "devices",
      [&context] {
        std::vector<Device*> devices = context.devices();
        std::erase_if(devices, [](Device* device) { return device->is_custom(); });
        return devices;
      },
      kBorrowed);
  module.def(
      "find_device", [&context](std::string_view name) { return context.FindDevice(name); },
      kBorrowed);
  module.def("ensure_cpus", [&context](int count) { context.EnsureCpus(count); });
  module.def("scope_device", [] { return ThreadState::Get().device; }, kBorrowed);
  module.def("set_scope_device", [](Device* device) { ThreadState::Get().device = device; });
  DefineFlag(module, "soft_placement", context.soft_placement);
  DefineFlag(module, "log_placement", context.log_placement);

  module.def("name_scope", [] { return ThreadState::Get().name_scope; });
  module.def("set_name_scope",
             [](std::string scope) { ThreadState::Get().name_scope = std::move(scope); });
  module.def("clear_kernel_states", [] {
    if (thread_options.executor) thread_options.executor->Drain();
    ClearKernelStates();
  });
  module.def("describe_object", [](const Value& value) {
    const Object* object = value.tensor().object_or_null();
    return object ? object->Describe() : ToString(value.tensor());
  });

  module.def("num_threads", NumThreads);
  module.def("set_num_threads", SetNumThreads);
  module.def("memory_stats", [] {
    const MemoryStats stats = GetMemoryStats();
    return std::tuple(stats.in_use, stats.peak, stats.cached);
  });
  module.def("reset_peak_memory", ResetPeakMemory);
  module.def("simd_targets", SimdTargets);
  module.def("force_simd_target", [](std::string_view name) {
    ForceSimdTarget(name);
    ForgetElementwiseLoops();
  });
}

}  // namespace
}  // namespace rillflow::python
