// What ops take and give: an output of a graph that is being traced, or an eager handle.
#pragma once

#include <span>

#include "tensorflow/core/framework/value_info.h"

namespace rillflow {

class Device;
class Graph;
struct Node;
struct Output;

using ValueId = uint64_t;

// The data of a handle that is not simply ready: one that is pending, has failed, or is a custom
// device's payload. Both calls may wait, or throw.
class Deferred : public RefCounted {
 public:
  virtual const Shape& shape() = 0;
  virtual const Tensor& tensor() = 0;
};

// Immutable and one word wide. Copies are the same value to a tape.
class Value {
 public:
  // No value: an absent gradient, say.
  Value() = default;
  // An eager value, by default on the first CPU. While tracing, use Constant instead.
  explicit Value(Tensor tensor, Device* device = nullptr);
  Value(DType dtype, Ref<Deferred> deferred, Device* device);
  Value(const Ref<Graph>& graph, Output output);
  Value(const Value&);
  Value(Value&&) noexcept = default;
  Value& operator=(const Value&);
  Value& operator=(Value&&) noexcept;
  ~Value();

  explicit operator bool() const { return static_cast<bool>(handle_); }
  ValueId id() const { return handle_->id; }
  DType dtype() const { return handle_->dtype; }
  bool is_symbolic() const { return handle_->kind == Kind::kSymbolic; }
  bool is_ready() const { return handle_->kind == Kind::kReady; }

  // Partial for a symbolic value.
  const Shape& shape() const { return is_ready() ? handle_->tensor.shape() : SlowShape(); }
  // The data, on device(). Throws for a symbolic value.
  const Tensor& tensor() const { return is_ready() ? handle_->tensor : SlowTensor(); }
  // The data if it is known: always in eager mode, and for what tracing could compute.
  const Tensor* constant() const;
  // The type and contents and, for a symbolic value, what is known of its data.
  ValueInfo info() const;

  // Null for a symbolic value.
  Device* device() const { return handle_->device; }
  // Null unless the value is one.
  Deferred* deferred() const;

  // For a symbolic value.
  Ref<Graph> graph() const;
  Output output() const;

  // Tapes watch the handle of a trainable variable as soon as an op uses it.
  bool is_trainable() const { return handle_->is_trainable; }
  void set_trainable(bool trainable) { handle_->is_trainable = trainable; }

 private:
  enum class Kind : uint8_t { kReady, kDeferred, kSymbolic };

  struct Handle final : RefCounted {
    Handle(Kind kind, DType dtype, ValueId id, Device* device, Tensor&& tensor)
        : kind(kind), dtype(dtype), id(id), device(device), tensor(std::move(tensor)) {}
    Kind kind;
    DType dtype;
    bool is_trainable = false;
    ValueId id;
    Device* device;
    Tensor tensor;
    // The Deferred, or the Graph that holds `node`.
    Ref<RefCounted> source;
    Node* node = nullptr;
  };

  const Shape& SlowShape() const;
  const Tensor& SlowTensor() const;

  Ref<Handle> handle_;
};

using Values = SmallVector<Value, 4>;

// Values passed down the stack: a Values, a vector, or a list in braces.
struct ValueSpan : std::span<const Value> {
  using std::span<const Value>::span;
  ValueSpan(std::span<const Value> values) : std::span<const Value>(values) {}
  ValueSpan(std::initializer_list<Value> values)
      : std::span<const Value>(values.begin(), values.size()) {}
};

// A gradient: absent, dense, or some rows of a tensor that is otherwise zero (IndexedSlices).
struct Gradient {
  Gradient() = default;
  Gradient(Value dense) : values(std::move(dense)) {}
  Gradient(Value values, Value indices, Value dense_shape)
      : values(std::move(values)),
        indices(std::move(indices)),
        dense_shape(std::move(dense_shape)) {}

  explicit operator bool() const { return static_cast<bool>(values); }
  bool is_sparse() const { return static_cast<bool>(indices); }

  Value values;
  // A vector of row numbers, which may repeat.
  Value indices;
  Value dense_shape;
};

}  // namespace rillflow
