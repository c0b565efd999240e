// Looking at the compiler's plans, and turning it off.
#include "tensorflow/core/compiler/plan.h"
#include "tensorflow/core/compiler/plan_cache.h"
#include "tensorflow/python/bindings/casters.h"

namespace rillflow::python {
namespace {

// Inputs beyond the given shapes have those that they were traced with.
std::string DescribePlan(const Function& function, std::vector<Shape> shapes) {
  RF_REQUIRE(shapes.size() <= function.inputs().size(), "the function has only ",
             function.inputs().size(), " inputs");
  while (shapes.size() < function.inputs().size()) {
    shapes.push_back(function.inputs()[shapes.size()].info().shape);
  }
  return ToString(Compile(function, shapes));
}

RF_BINDINGS(Plans) {
  module.def("describe_plan", DescribePlan);
  module.def("optimization_enabled", IsOptimizationEnabled);
  module.def("set_optimization_enabled", SetOptimizationEnabled);
}

}  // namespace
}  // namespace rillflow::python
