#include "tensorflow/core/runtime/small_elementwise.h"

#include <atomic>

namespace rillflow {
namespace {

// Too few to be worth sharing among threads.
constexpr int64_t kMostElements = 2048;
constexpr int kMostInputs = 3;

struct KnownLoop {
  const OpDef* op = nullptr;
  // Null if the op must go the long way.
  Loop loop = nullptr;
  int generation = 0;
  DType input = DType::kInvalid;
  DType output = DType::kInvalid;
};

std::atomic<int> generation = 0;

[[gnu::noinline]] KnownLoop Learn(const OpDef& op, ValueSpan inputs) {
  KnownLoop known{&op, nullptr, generation, inputs[0].dtype()};
  const auto* shape_function = op.shape.target<void (*)(ShapeContext&)>();
  if (!op.find_loop || !shape_function || *shape_function != BroadcastInputs) return known;
  SmallVector<const Tensor*, kMostInputs> tensors;
  for (const Value& input : inputs) tensors.push_back(&input.tensor());
  const Attrs none;
  const KernelContext context(op, none, tensors);
  const LoopStep step = op.find_loop(context);
  if (!step.parameter) known.loop = step.loop;
  known.output = context.output_dtype(0);
  return known;
}

const KnownLoop& Find(const OpDef& op, ValueSpan inputs) {
  constexpr int kBits = 8;
  static thread_local KnownLoop table[1 << kBits];
  const DType dtype = inputs[0].dtype();
  const uint64_t key = reinterpret_cast<uintptr_t>(&op) + static_cast<int>(dtype);
  KnownLoop& known = table[key * 0x9e3779b97f4a7c15 >> (64 - kBits)];
  if (known.op != &op || known.input != dtype ||
      known.generation != generation.load(std::memory_order_relaxed)) [[unlikely]] {
    known = Learn(op, inputs);
  }
  return known;
}

}  // namespace

Value TrySmallElementwise(const OpDef& op, ValueSpan inputs, Device& device) {
  if (inputs.size() != op.inputs.size() || inputs.size() > kMostInputs || op.has_input_lists)
    return {};
  const void* data[kMostInputs];
  const Tensor* whole = nullptr;
  unsigned scalars = 0;
  for (int i = 0; i < inputs.size(); ++i) {
    const Value& input = inputs[i];
    if (!input.is_ready() || input.device() != &device || input.dtype() != inputs[0].dtype())
      return {};
    const Tensor& tensor = input.tensor();
    data[i] = tensor.data();
    if (tensor.rank() == 0) {
      scalars |= 1u << i;
    } else if (whole && whole->shape() != tensor.shape()) {
      return {};
    } else {
      whole = &tensor;
    }
  }
  if (!whole) whole = &inputs[0].tensor(), scalars = 0;
  if (whole->size() == 0 || whole->size() > kMostElements || !kPlainData.contains(whole->dtype()))
    return {};
  const KnownLoop& known = Find(op, inputs);
  if (!known.loop) return {};
  Value result(Tensor(known.output, whole->shape()), &device);
  known.loop(data, result.tensor().mutable_data(), whole->size(), scalars);
  return result;
}

void ForgetElementwiseLoops() { ++generation; }

}  // namespace rillflow
