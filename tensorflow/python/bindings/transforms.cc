// Vectorization and forward mode.
#include <map>

#include "tensorflow/core/batching/vectorize.h"
#include "tensorflow/core/runtime/forward_accumulator.h"
#include "tensorflow/python/bindings/casters.h"

namespace rillflow::python {
namespace {

// Notes the handles of the trainable variables that ops use, and records nothing.
struct VariableWatcher : Recorder {
  bool Wants(ValueSpan inputs) override {
    for (const Value& input : inputs) {
      if (input.is_trainable()) handles.emplace(input.id(), input);
    }
    return false;
  }
  void Record(const OpDef&, const Attrs&, ValueSpan, ValueSpan) override {}

  std::map<ValueId, Value> handles;
};

// The first `batched` inputs have a leading axis for the examples, and so have all the results.
// Also returns the names of the ops that have no batching rule.
py::tuple MapFunction(const Ref<Function>& function, const std::vector<Value>& inputs, int batched,
                      const Value& batch_size, bool vectorizes) {
  BatchValues arguments;
  for (const Value& input : inputs) arguments.push_back({input, batched-- > 0});
  std::vector<std::string> unruled;
  Values results;
  for (const BatchValue& result : vectorizes ? Vectorize(function, arguments, batch_size, &unruled)
                                             : CallOnEach(function, arguments, batch_size)) {
    results.push_back(Stacked(result, batch_size));
  }
  return py::make_tuple(WrapList(results), unruled);
}

py::object Handles(const VariableWatcher& watcher) {
  Values handles;
  for (const auto& [id, handle] : watcher.handles) handles.push_back(handle);
  return WrapList(handles);
}

RF_BINDINGS(Transforms) {
  module.def("map_function", MapFunction);
  // The class Recorder may not be bound yet, so these are functions of it rather than subclasses.
  module.def("new_accumulator", []() -> Ref<Recorder> { return MakeRef<ForwardAccumulator>(); });
  module.def("set_tangent", [](Recorder& accumulator, const Value& primal, const Value& tangent) {
    dynamic_cast<ForwardAccumulator&>(accumulator).Watch(primal, tangent);
  });
  module.def("tangent", [](Recorder& accumulator, const Value& value) {
    return dynamic_cast<ForwardAccumulator&>(accumulator).Tangent(value);
  });
  module.def("new_variable_watcher", []() -> Ref<Recorder> { return MakeRef<VariableWatcher>(); });
  module.def("watched_handles",
             [](Recorder& watcher) { return Handles(dynamic_cast<VariableWatcher&>(watcher)); });
}

}  // namespace
}  // namespace rillflow::python
