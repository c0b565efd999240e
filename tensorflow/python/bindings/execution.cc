// Async execution, the placement policy, and custom devices.
#include "tensorflow/core/ops/parallel/parallel_device.h"
#include "tensorflow/core/runtime/async_executor.h"
#include "tensorflow/core/runtime/host_language.h"
#include "tensorflow/core/runtime/thread_options.h"
#include "tensorflow/python/bindings/casters.h"

namespace rillflow::python {
namespace {

void SetThreadExecutor(Ref<AsyncExecutor> executor) {
  static thread_local Ref<AsyncExecutor> owner;
  thread_options.executor = executor.get();
  owner = std::move(executor);
}

RF_BINDINGS(Execution) {
  RefClass<AsyncExecutor>(module, "AsyncExecutor")
      .def(py::init([] { return Hold(MakeRef<AsyncExecutor>()); }))
      .def("drain", &AsyncExecutor::Drain)
      .def("wait", &AsyncExecutor::Wait)
      .def("clear_error", [](AsyncExecutor& executor) { executor.ClearError(); });
  module.def("thread_executor", [] { return Ref<AsyncExecutor>::Share(thread_options.executor); });
  module.def("set_thread_executor", SetThreadExecutor);
  module.def("stop_async_workers", [] {
    const BlockingRegion region;
    AsyncExecutor::StopWorkers();
  });

  module.def("placement_policy", [] { return static_cast<int>(thread_options.policy); });
  module.def("set_placement_policy",
             [](int policy) { thread_options.policy = static_cast<PlacementPolicy>(policy); });

  module.def("add_parallel_device", [](int index, std::vector<Device*> components) {
    auto device = std::make_unique<ParallelDevice>("CUSTOM", index, std::move(components));
    return Context::Default().AddDevice(std::move(device)).name();
  });
  module.def("summarize_payload", [](const Value& value) -> py::object {
    Payload* payload = Payload::Of(value);
    return payload ? py::object(py::bytes(payload->Summarize())) : py::none();
  });
}

}  // namespace
}  // namespace rillflow::python
