#include "tensorflow/core/compiler/machine_code/kernel.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <type_traits>
#include <unordered_map>

#include "tensorflow/core/compiler/machine_code/vector_code.h"
#include "tensorflow/core/kernels/cpu/elementwise/formula_of_loop.h"
#include "tensorflow/core/kernels/cpu/simd/targets.h"

namespace rillflow::machine_code {
namespace {

bool IsGrantedExecutableMemory() {
  try {
    const uint8_t nothing[1] = {};
    ExecutableMemory probe(nothing);
    return true;
  } catch (const Error&) {
    return false;
  }
}

// The kernels in use that a thread has built. Sharing among threads would gain little, and its lock
// could be held at a fork.
class KernelCache {
 public:
  std::weak_ptr<const Kernel>& operator[](std::string key) {
    if (kernels_.size() >= next_sweep_) {
      std::erase_if(kernels_, [](const auto& entry) { return entry.second.expired(); });
      next_sweep_ = 2 * kernels_.size() + 16;
    }
    return kernels_[std::move(key)];
  }

 private:
  std::unordered_map<std::string, std::weak_ptr<const Kernel>> kernels_;
  size_t next_sweep_ = 0;
};

}  // namespace

bool IsAvailable() {
  if (!CurrentSimdTarget().starts_with("AVX")) return false;
  static const bool is_granted = IsGrantedExecutableMemory();
  return is_granted;
}

std::optional<Operation> FindOperation(const Node& node, Loop loop, bool may_stop) {
  Operation operation{.dtype = node.inputs.back().info().dtype};
  if (!CanApply(Operation::Cast(operation.dtype, operation.dtype))) return std::nullopt;
  if (node.op->name == "Cast") {
    operation.cast_to = node.outputs[0].dtype;
  } else if (const std::optional<Formula> formula = FormulaOfLoop(loop, operation.dtype)) {
    operation.formula = *formula;
  } else {
    return std::nullopt;
  }
  if (operation.formula == Formula::kPow) {
    const Tensor* exponent = node.inputs[1].info().constant();
    const double twice = exponent && exponent->size() == 1 ? 2 * exponent->DoubleAt(0) : NAN;
    if (twice != std::floor(twice) || std::abs(twice) > INT8_MAX) return std::nullopt;
    operation.twice_exponent = twice;
  }
  return CanApply(operation, may_stop) ? std::optional(operation) : std::nullopt;
}

Kernel::Kernel(std::span<const uint8_t> code, int64_t entry)
    : memory_(code), entry_(reinterpret_cast<decltype(entry_)>(memory_.data() + entry)) {}

int KernelBuilder::Add(const Statement& statement) {
  statements_.push_back(statement);
  return statements_.size() - 1;
}

int KernelBuilder::Load(int16_t operand, DType dtype, Pace pace) {
  return Add({Statement::kLoad, pace, {.dtype = dtype}, operand});
}

int KernelBuilder::Apply(const Operation& operation, std::span<const int> values) {
  Statement statement{.kind = Statement::kApply, .operation = operation};
  std::ranges::copy(values, statement.values);
  return Add(statement);
}

int KernelBuilder::MultiplyAdd(int a, int b, int c) {
  return Add({.kind = Statement::kMultiplyAdd, .values = {a, b, c}});
}

void KernelBuilder::Store(int16_t operand, DType dtype, int value) {
  Add({Statement::kStore, Pace::kPerElement, {.dtype = dtype}, operand, {value}});
}

void KernelBuilder::StopUnless(int value) {
  Add({.kind = Statement::kStopUnless, .values = {value}});
}

std::shared_ptr<const Kernel> KernelBuilder::Build() const {
  static_assert(std::has_unique_object_representations_v<Statement>);
  thread_local KernelCache cache;
  std::weak_ptr<const Kernel>& entry = cache[std::string(
      reinterpret_cast<const char*>(statements_.data()), statements_.size() * sizeof(Statement))];
  std::shared_ptr<const Kernel> kernel = entry.lock();
  if (!kernel) entry = kernel = Assemble(Lower(statements_));
  return kernel;
}

}  // namespace rillflow::machine_code
