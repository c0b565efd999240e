// What shape functions and kernels see of one use of an op.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "tensorflow/core/framework/attributes.h"
#include "tensorflow/core/framework/value_info.h"
#include "tensorflow/core/platform/function_ref.h"

namespace rillflow {

class Device;
class OpDef;

// Refers to the op and the attributes, which must outlive it.
class OpContext {
 public:
  OpContext(const OpDef& op, const Attrs& attrs) : op_(op), attrs_(attrs) {}

  const OpDef& op() const { return op_; }
  // Those that the caller gave.
  const Attrs& attrs() const { return attrs_; }
  // The given value, or else the default. For a type that follows from an input, ask the input.
  const AttrValue& attr(std::string_view name) const;

 private:
  const OpDef& op_;
  const Attrs& attrs_;
};

// Tracing gives a shape function partial shapes and few values. Execution gives it everything.
// Inputs and outputs are numbered flat, across lists.
class ShapeContext : public OpContext {
 public:
  // For tracing. Checks the attributes and dtypes.
  ShapeContext(const OpDef& op, const Attrs& attrs, std::span<const ValueInfo* const> inputs);
  ~ShapeContext();

  bool is_tracing() const { return is_tracing_; }
  int num_inputs() const { return num_inputs_; }
  DType dtype(int i) const { return is_tracing_ ? infos_[i]->dtype : tensors_[i]->dtype(); }
  const Shape& shape(int i) const { return is_tracing_ ? infos_[i]->shape : tensors_[i]->shape(); }
  // Input i's value, or null while it is unknown.
  const Tensor* constant(int i) const { return is_tracing_ ? infos_[i]->constant() : tensors_[i]; }
  Contents contents(int i) const;

  // An integer input of one element, if known. Throws if it has more, naming `what`.
  std::optional<int64_t> IntInput(int i, std::string_view what) const;
  // An integer input's elements, if all are known.
  std::optional<Dims> IntsInput(int i) const;
  // The same if their number is known, with kUnknownValue for those that are not. A caller's data
  // can hold that number too, so it means unknown only if constant(i) is null.
  std::optional<Dims> PartialIntsInput(int i) const;
  // The shape that a vector of sizes spells. Throws if it is no vector or a size is negative.
  Shape ShapeInput(int i, std::string_view what = "shape") const;

  int num_outputs() const { return outputs_.size(); }
  DType output_dtype(int i) const { return outputs_[i].dtype; }
  // Of unknown rank until it is set. If execution leaves it partial, the kernel gives the shape.
  const Shape& output_shape(int i) const { return outputs_[i].shape; }
  Shape& output_shape(int i) { return outputs_[i].shape; }
  void set_output_shape(int i, Shape shape);
  // These do nothing outside tracing. `value` has the output's dtype and shape, and if `is_partial`
  // it holds kUnknownValue where that applies.
  void set_output_contents(int i, Contents contents);
  void set_output_value(int i, Tensor value, bool is_partial = false);
  // Says that output i is input `from`: its shape, contents and value.
  void ForwardInput(int from, int i);

  // For tracing: runs the shape function, computes small outputs of known inputs, and returns
  // all that is then known.
  std::vector<ValueInfo> Infer();

 protected:
  ShapeContext(const OpDef& op, const Attrs& attrs, std::span<const Tensor* const> inputs);

  const Tensor* const* tensors_ = nullptr;

 private:
  void InferDTypes();
  void FoldSmallOutputs();

  bool is_tracing_;
  int num_inputs_;
  const ValueInfo* const* infos_ = nullptr;
  SmallVector<TensorType, 1> outputs_;
  std::vector<ValueInfo> traced_;
};

// A kernel runs after the shape function has passed, so it checks only data, such as indices.
class KernelContext : public ShapeContext {
 public:
  // Checks the attributes and dtypes, and runs the shape function. `inputs` must outlive this. A
  // null device is the host.
  KernelContext(const OpDef& op, const Attrs& attrs, std::span<const Tensor* const> inputs,
                Device* device = nullptr);
  ~KernelContext();

  const Tensor& input(int i) const { return *tensors_[i]; }

  // Output i, uninitialized at first, with the shape that the shape function gave. Prefer this to
  // set_output: a compiled plan supplies the memory.
  const Tensor& output(int i = 0) {
    return results_[i] ? results_[i] : AllocateOutput(i, output_shape(i));
  }
  // For a shape that depends on the data.
  const Tensor& AllocateOutput(int i, const Shape& shape);
  // For a view of an input, or a tensor that exists already.
  void set_output(int i, Tensor tensor);

  // State for an op with kKeepsState, made from `arguments` on first use. It lasts as long as the
  // graph node or, in eager mode, is shared by uses with equal attributes. T derives from Object,
  // and must be safe to use from several threads.
  template <typename T, typename... Args>
  Ref<T> state(const Args&... arguments) {
    Ref<Object> found = State([&]() -> Ref<Object> { return MakeRef<T>(arguments...); });
    return Ref<T>::Adopt(static_cast<T*>(found.release()));
  }

  // Runs the kernel on the device. A caller may fill results() beforehand, and may run it again
  // while the inputs keep their shapes and those that the shape function read keep their values.
  void Run();
  std::span<Tensor> results() { return results_; }

 private:
  Ref<Object> State(FunctionRef<Ref<Object>()> make);

  Device* device_;
  SmallVector<Tensor, 1> results_;
};

// The private attribute that gives a graph node its own kernel state, and a new value for it.
inline constexpr std::string_view kStateAttr = "_state";
AttrValue NewKernelState();

// Makes every kernel's state start anew, as setting the global seed must.
void ClearKernelStates();

}  // namespace rillflow
