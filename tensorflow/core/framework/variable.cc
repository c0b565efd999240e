#include "tensorflow/core/framework/variable.h"

#include <atomic>

#include "tensorflow/core/framework/accelerator.h"

namespace rillflow {
namespace {

// Unique among all variables, so that a new one at an old one's address is not mistaken for it.
uint64_t NewVersion() {
  static std::atomic<uint64_t> last = 0;
  return last.fetch_add(1, std::memory_order_relaxed) + 1;
}

// Makes Rewrite pass the stored tensor as it is.
thread_local bool is_editing = false;

}  // namespace

void EditStoredValue(Variable& variable, FunctionRef<void(Tensor&)> edit) {
  is_editing = true;
  variable.Rewrite([&](const Tensor& stored, const Tensor&) { edit(const_cast<Tensor&>(stored)); });
}

Variable::Variable(std::string name, TensorType type)
    : name_(std::move(name)), type_(std::move(type)) {}

Variable& Variable::From(const Tensor& handle) { return handle.object<Variable>("a variable"); }

bool Variable::is_initialized() const {
  std::lock_guard lock(mutex_);
  return static_cast<bool>(value_);
}

uint64_t Variable::version() const {
  std::lock_guard lock(mutex_);
  return version_;
}

Tensor Variable::Read() const {
  std::lock_guard lock(mutex_);
  RequireValue();
  Accelerator* home = HomeOf(value_);
  return home ? home->Download(value_) : value_;
}

void Variable::Assign(const Tensor& value) {
  RequireDType(value.dtype());
  RF_REQUIRE(Compatible(value.shape(), type_.shape), Describe(), " cannot take a value of shape ",
             value.shape());
  // Memory that came through DLPack can still be written by its owner.
  Tensor kept = value.buffer()->is_private() ? value : value.Clone();
  std::lock_guard lock(mutex_);
  if (Accelerator* home = HomeOf(value_)) kept = home->Hold(kept);
  std::swap(value_, kept);
  version_ = NewVersion();
}

void Variable::Update(FunctionRef<void(const Tensor&)> write) {
  Rewrite([&](const Tensor& from, const Tensor& to) {
    if (&from != &to) CopyElements(from.dtype(), from.data(), to.mutable_data(), from.size());
    write(to);
  });
}

void Variable::Rewrite(FunctionRef<void(const Tensor& from, const Tensor& to)> write) {
  const bool is_edit = std::exchange(is_editing, false);
  std::lock_guard lock(mutex_);
  RequireValue();
  if (Accelerator* home = is_edit ? nullptr : HomeOf(value_)) {
    const Tensor copy = home->Download(value_);
    write(copy, copy);
    value_ = home->Hold(copy);
  } else if (is_edit || value_.is_unshared()) {
    write(value_, value_);
  } else {
    Tensor fresh(value_.dtype(), value_.shape());
    write(value_, fresh);
    value_ = std::move(fresh);
  }
  version_ = NewVersion();
}

void Variable::RequireDType(DType dtype) const {
  RF_REQUIRE(dtype == type_.dtype, Describe(), " cannot be used with dtype ", dtype);
}

std::string Variable::Describe() const {
  return StrCat("the variable '", name_, "' (", type_, ")");
}

void Variable::RequireValue() const {
  if (!value_) Throw(Code::kFailedPrecondition, Describe(), " has no value yet");
}

}  // namespace rillflow
