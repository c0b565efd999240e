#include "tensorflow/core/runtime/value.h"

#include "tensorflow/core/framework/accelerator.h"
#include "tensorflow/core/graph/graph.h"
#include "tensorflow/core/runtime/custom_devices.h"

namespace rillflow {
namespace {

Device* HomeOrHost(const Tensor& tensor) {
  Device* home = HomeOf(tensor);
  return home ? home : &HostDevice();
}

}  // namespace

Value::Value(Tensor tensor, Device* device)
    : handle_(MakeRef<Handle>(Kind::kReady, tensor.dtype(), NewValueIds(),
                              device ? device : HomeOrHost(tensor), std::move(tensor))) {}

Value::Value(DType dtype, Ref<Deferred> deferred, Device* device)
    : handle_(MakeRef<Handle>(Kind::kDeferred, dtype, NewValueIds(),
                              device ? device : &HostDevice(), Tensor())) {
  handle_->source = std::move(deferred);
}

Value::Value(const Ref<Graph>& graph, Output output)
    : handle_(
          MakeRef<Handle>(Kind::kSymbolic, output.info().dtype, output.id(), nullptr, Tensor())) {
  handle_->source = graph;
  handle_->node = output.node;
}

Value::Value(const Value&) = default;
Value& Value::operator=(const Value&) = default;
Value& Value::operator=(Value&&) noexcept = default;
Value::~Value() = default;

const Tensor* Value::constant() const {
  if (is_symbolic()) return output().info().constant();
  Payload* payload = Payload::Of(*this);
  if (payload) return payload->constant();
  // Reading a GPU's data would wait for it, and callers can do without.
  return HomeOf(tensor()) ? nullptr : &tensor();
}

ValueInfo Value::info() const {
  if (is_symbolic()) return output().info();
  Payload* payload = Payload::Of(*this);
  return payload ? payload->Info(dtype()) : ValueInfo::Like(tensor());
}

Deferred* Value::deferred() const {
  return handle_->kind == Kind::kDeferred ? static_cast<Deferred*>(handle_->source.get()) : nullptr;
}

Ref<Graph> Value::graph() const {
  return is_symbolic() ? Ref<Graph>::Share(static_cast<Graph*>(handle_->source.get())) : nullptr;
}

Output Value::output() const {
  return {handle_->node, static_cast<int>(handle_->id - handle_->node->first_id)};
}

const Shape& Value::SlowShape() const {
  return is_symbolic() ? output().info().shape : deferred()->shape();
}

const Tensor& Value::SlowTensor() const {
  if (!is_symbolic()) return deferred()->tensor();
  Error error(Code::kInvalidArgument,
              StrCat("a symbolic tensor of the graph '", graph()->name(),
                     "' is out of scope and has no value here. Return it from the function that "
                     "made it, or keep it in a tf.Variable, rather than in a Python object"),
              Mistake::kType);
  AppendOrigin(error, *handle_->node);
  throw error;
}

}  // namespace rillflow
