// The log of ops, and what the tests' coverage must know of the registry.
#include "tensorflow/core/runtime/op_log.h"

#include "tensorflow/core/framework/op.h"
#include "tensorflow/python/bindings/casters.h"

namespace rillflow::python {
namespace {

RF_BINDINGS(OpLogging) {
  module.def("start_op_log", StartOpLog);
  // Gives (stage, op, name, thread, start_ns, end_ns, output_bytes) for each event, and the number
  // of events that were dropped.
  module.def("stop_op_log", [] {
    static constexpr const char* kStages[] = {"traced", "ran", "differentiated"};
    const OpLog log = StopOpLog();
    py::list events;
    for (const OpEvent& event : log.events) {
      events.append(py::make_tuple(kStages[static_cast<int>(event.stage)], event.op, event.name,
                                   event.thread, event.start_ns, event.end_ns, event.output_bytes));
    }
    return py::make_tuple(events, log.dropped);
  });
  module.def("has_gradient", [](std::string_view name) {
    const OpDef& op = GetOp(name);
    return op.is_differentiable && (op.gradient || op.expansion);
  });
}

}  // namespace
}  // namespace rillflow::python
