#include "tensorflow/core/ops/resources/shared_resources.h"

#include <map>
#include <mutex>

#include "tensorflow/core/framework/op.h"

namespace rillflow {
namespace {

// By container and name.
using Names = std::map<std::pair<std::string, std::string>, Tensor>;

std::mutex names_mutex;
// Never destroyed, since threads may still run ops while the process exits.
Names& names = *new Names;

// Returns how many names it freed. Their resources go after the lock, as they may close files.
int Release(FunctionRef<bool(const Names::value_type&)> is_wanted) {
  Names released;
  const std::lock_guard lock(names_mutex);
  for (auto entry = names.begin(); entry != names.end();) {
    const auto current = entry++;
    if (is_wanted(*current)) released.insert(names.extract(current));
  }
  return released.size();
}

void DestroyCpu(KernelContext& context) {
  const Object* resource = context.input(0).object_or_null();
  const int count = Release([&](auto& entry) { return entry.second.object_or_null() == resource; });
  if (count == 0 && !context.attr("ignore_lookup_error").as_bool()) {
    Throw(Code::kNotFound, "the resource has no shared name, so it goes with its last handle");
  }
}

void ReleaseCpu(KernelContext& context) {
  const std::string& suffix = context.attr("suffix").as_string();
  Release([&](auto& entry) { return entry.first.second.ends_with(suffix); });
}

RF_OP_FAMILY(SharedResources) {
  Op("DestroyResourceOp(resource: resource; ignore_lookup_error: bool = true)")
      .Traits(kStateful)
      .Shape([](ShapeContext& context) { WithRank(context.shape(0), 0, "resource"); })
      .Cpu(DestroyCpu)
      .NoGrad();
  // Frees the names of one loaded model, which all end alike.
  Op("_ReleaseSharedResources(; suffix: string)")
      .Traits(kStateful)
      .Shape(ScalarOutputs)
      .Cpu(ReleaseCpu)
      .NoGrad();
}

}  // namespace

Tensor SharedResource(const OpContext& context, FunctionRef<Ref<Object>()> make) {
  const bool may_have_name = context.op().FindAttr("shared_name") >= 0;
  if (!may_have_name || context.attr("shared_name").as_string().empty()) {
    return Tensor::OfObject(DType::kResource, make());
  }
  const Names::key_type name = {context.attr("container").as_string(),
                                context.attr("shared_name").as_string()};
  const std::lock_guard lock(names_mutex);
  if (const auto found = names.find(name); found != names.end()) return found->second;
  return names.emplace(name, Tensor::OfObject(DType::kResource, make())).first->second;
}

}  // namespace rillflow
