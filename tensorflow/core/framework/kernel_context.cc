#include <mutex>
#include <unordered_map>

#include "tensorflow/core/framework/device.h"
#include "tensorflow/core/framework/io_permission.h"
#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/framework/replica.h"

namespace rillflow {
namespace {

struct NodeState : Object {
  std::string Describe() const override { return "<state>"; }
  std::unordered_map<uint64_t, Ref<Object>> by_replica;
  int64_t generation = 0;
};

std::mutex state_mutex;
// Counts the times that all states were cleared.
int64_t generation = 0;

std::unordered_map<std::string, Ref<Object>>& EagerStates() {
  static auto& states = *new std::unordered_map<std::string, Ref<Object>>;
  return states;
}

}  // namespace

KernelContext::KernelContext(const OpDef& op, const Attrs& attrs,
                             std::span<const Tensor* const> inputs, Device* device)
    : ShapeContext(op, attrs, inputs),
      device_(device && !device->uses_host_memory() ? device : nullptr),
      results_(num_outputs()) {
  if (op.shape) op.shape(*this);
}

KernelContext::~KernelContext() = default;

const Tensor& KernelContext::AllocateOutput(int i, const Shape& shape) {
  Tensor& result = results_[i];
  if (!result || result.shape() != shape) {
    result = device_ ? device_->Allocate(output_dtype(i), shape) : Tensor(output_dtype(i), shape);
  }
  return result;
}

void KernelContext::set_output(int i, Tensor tensor) { results_[i] = std::move(tensor); }

void KernelContext::Run() {
  if (const AttrValue* permission = op().has(kDoesIo) ? attrs().Find(kPermissionAttr) : nullptr) {
    dynamic_cast<const IoPermission&>(permission->as_object()).Run(*this);
  } else if (device_) {
    device_->Run(*this);
  } else if (op().cpu) {
    op().cpu(*this);
  } else {
    Throw(Code::kUnimplemented, "there is no CPU kernel");
  }
  for (int i = 0; i < results_.size(); ++i) {
    // A kernel may return early when its output is empty.
    if (!results_[i] && output_shape(i).num_elements() == 0) output(i);
    if (results_[i].dtype() != output_dtype(i)) [[unlikely]] {
      Throw(Code::kInternal, "output ", i, " should be ", output_dtype(i), ", but is ",
            results_[i]);
    }
  }
}

Ref<Object> KernelContext::State(FunctionRef<Ref<Object>()> make) {
  const AttrValue* node = attrs().Find(kStateAttr);
  std::string key;
  if (!node) {
    key = op().name;
    if (current_replica != 0) key += StrCat("#", current_replica, "#");
    for (int i = 0; i < num_inputs(); ++i) key += static_cast<char>(dtype(i));
    for (const AttrDef& definition : op().attrs) {
      if (!definition.is_inferred) attr(definition.name).AppendKey(key);
    }
  }
  std::lock_guard lock(state_mutex);
  NodeState* own = node ? &dynamic_cast<NodeState&>(node->as_object()) : nullptr;
  if (own && std::exchange(own->generation, generation) != generation) own->by_replica.clear();
  Ref<Object>& state = own ? own->by_replica[current_replica] : EagerStates()[key];
  if (!state) state = make();
  return state;
}

AttrValue NewKernelState() { return MakeRef<NodeState>(); }

void ClearKernelStates() {
  std::lock_guard lock(state_mutex);
  EagerStates().clear();
  ++generation;
}

}  // namespace rillflow
