#include "tensorflow/core/cuda/ops/variables.h"

#include "tensorflow/core/cuda/device/recording.h"
#include "tensorflow/core/cuda/ops/registry.h"
#include "tensorflow/core/cuda/programs/program.h"
#include "tensorflow/core/framework/variable.h"

namespace rillflow::cuda {
namespace {

void NoteWrite(const Tensor& stored) {
  if (Recording* recording = Recording::Current()) recording->NoteWrite(stored);
}

// It copies into the memory that the variable has, if it can, since recordings know the address.
bool AssignGpu(KernelContext& context) {
  Variable& variable = Variable::From(context.input(0));
  const Tensor& value = context.input(1);
  if (!kPlainData.contains(value.dtype())) return false;
  variable.RequireDType(value.dtype());
  Gpu* home = &Gpu::Current();
  bool is_done = false;
  const auto overwrite = [&](Tensor& stored) {
    if (stored.size() > 0) home = Gpu::Of(stored);
    if (!home || stored.shape() != value.shape()) return;
    is_done = stored.data() == value.data();
    if (is_done || !stored.is_unshared()) return;
    const Gpu::Scope scope(*home);
    NoteWrite(stored);
    home->Copy(value, stored);
    is_done = true;
  };
  if (variable.is_initialized()) EditStoredValue(variable, overwrite);
  if (!home || is_done) return is_done;
  RequireNotRecording();
  variable.Assign(home->Hold(value));
  return true;
}

std::function<bool(KernelContext&)> CombineWith(Formula formula) {
  return [formula](KernelContext& context) {
    const Tensor& value = context.input(1);
    const DType dtype = value.dtype();
    return kReal.contains(dtype) &&
           RewriteVariable(context.input(0), dtype, [&](const Tensor& from, const Tensor& to) {
             RF_REQUIRE(from.shape() == value.shape(), "the value has shape ", value.shape(),
                        ", but the variable has shape ", from.shape());
             Program program;
             const int present = program.Input(dtype), change = program.Input(dtype);
             program.Output(program.Apply(formula, dtype, {present, change}));
             program.Run({from, value, to});
           });
  };
}

RF_GPU_OPS(Variables) {
  GpuOp("VarHandleOp", [](KernelContext& context) {
    RequireNotRecording();
    context.op().cpu(context);
    return true;
  });
  for (const char* name : {"VarIsInitializedOp", "DisableCopyOnRead"}) CpuKernelServes(name);
  GpuOp("ReadVariableOp", [](KernelContext& context) {
    const Tensor stored = StoredValue(context.input(0), context.output_dtype(0));
    context.set_output(0, Gpu::Current().CopyFromHost(stored));
    return true;
  });
  GpuOp("VariableShape", [](KernelContext& context) {
    const Tensor& handle = context.input(0);
    const Tensor stored = StoredValue(handle, Variable::From(handle).type().dtype);
    context.set_output(0, Tensor::Ints(stored.shape().dims(), context.output_dtype(0)));
    return true;
  });
  GpuOp("AssignVariableOp", AssignGpu);
  GpuOp("AssignAddVariableOp", CombineWith(Formula::kAdd));
  GpuOp("AssignSubVariableOp", CombineWith(Formula::kSub));
}

}  // namespace

Tensor StoredValue(const Tensor& handle, DType dtype) {
  Variable& variable = Variable::From(handle);
  variable.RequireDType(dtype);
  Tensor value;
  EditStoredValue(variable, [&](Tensor& stored) { value = stored; });
  return value;
}

bool RewriteVariable(const Tensor& handle, DType dtype,
                     FunctionRef<void(const Tensor& from, const Tensor& to)> write) {
  Variable& variable = Variable::From(handle);
  variable.RequireDType(dtype);
  Gpu* home;
  EditStoredValue(variable, [&](Tensor& stored) {
    if (!(home = Gpu::Of(stored))) return;
    const Gpu::Scope scope(*home);
    NoteWrite(stored);
    if (stored.is_unshared()) return write(stored, stored);
    RequireNotRecording();
    Tensor fresh = home->Allocate(dtype, stored.shape());
    write(stored, fresh);
    stored = std::move(fresh);
  });
  return home;
}

Tensor ClaimValue(const Tensor& handle, const TensorType& type,
                  FunctionRef<void(const Tensor&)> release) {
  Variable& variable = Variable::From(handle);
  Tensor claimed;
  if (!variable.is_initialized()) return claimed;
  EditStoredValue(variable, [&](Tensor& stored) {
    if (Gpu::Of(stored) != &Gpu::Current() || TensorType{stored.dtype(), stored.shape()} != type) {
      return;
    }
    release(stored);
    if (!stored.is_unshared()) return;
    NoteWrite(stored);
    claimed = stored;
  });
  return claimed;
}

}  // namespace rillflow::cuda
