#include "tensorflow/core/cuda/plans/replayer.h"

#include <cstring>

#include "tensorflow/core/cuda/ops/variables.h"
#include "tensorflow/core/framework/variable.h"

namespace rillflow::cuda {
namespace {

// The first failure may come from small integers that were needed on the host, and the second from
// a passing want of memory.
constexpr int kMostFailures = 3;
constexpr int kLongestWait = 1024;
// A GPU copies about this much in the time that a launch costs the host.
constexpr int64_t kBytesPerLaunch = 4 << 20;
constexpr int kLeastLaunchesSaved = 3;

std::pair<bool, bool> CurrentSettings() {
  return {GpuSettings::Get().allows_tensor_float_32, GpuSettings::Get().is_deterministic};
}

// Null unless it is a variable that has a value.
Variable* AsVariable(const Tensor& handle) {
  auto* variable = dynamic_cast<Variable*>(handle.object_or_null());
  return variable && variable->is_initialized() ? variable : nullptr;
}

}  // namespace

class Replayer::Recorded : public RefCounted {
 public:
  // With `fixes_integers`, small integers on the host stay there, and a replay needs the same ones.
  Recorded(const Plan& plan, TensorPointers given, int num_outputs, bool fixes_integers)
      : outputs_(num_outputs) {
    SmallVector<const Tensor*, 8> arguments;
    inputs_.reserve(given.size());
    for (const Tensor* input : given) {
      const Input& own = inputs_.emplace_back(Describe(*input, fixes_integers));
      arguments.push_back(own.address ? input : &own.tensor);
    }
    recording_.emplace([&](Recording&) {
      plan.Run(arguments, outputs_);
      for (Tensor& output : outputs_) {
        if (!kPlainData.contains(output.dtype())) throw Unrecordable();
        // Holding a variable's value would make the next write copy it.
        if (HomeOf(output) && output.buffer()->is_private()) output = Gpu::Current().Clone(output);
      }
    });
  }

  // False, having done nothing, if the recording does not fit these inputs.
  bool Replay(TensorPointers given, std::span<Tensor> outputs) {
    std::vector<Tensor> variables;
    for (int i = 0; i < given.size(); ++i) {
      if (!Accepts(inputs_[i], *given[i], variables)) return false;
    }
    if (settings_ != CurrentSettings()) return false;
    Gpu& gpu = Gpu::Current();
    // Want of memory must show before any variable changes.
    for (int i = 0; i < outputs.size(); ++i) {
      const Tensor& output = outputs_[i];
      outputs[i] = HomeOf(output) ? gpu.Allocate(output.dtype(), output.shape()) : output;
    }
    for (int i = 0; i < given.size(); ++i) {
      if (HomeOf(inputs_[i].tensor)) gpu.Copy(*given[i], inputs_[i].tensor);
    }
    recording_->Replay();
    for (int i = 0; i < outputs.size(); ++i) gpu.Copy(outputs_[i], outputs[i]);
    return true;
  }

 private:
  struct Input {
    // The graph's own copy, or else the host's data that it was recorded for.
    Tensor tensor;
    // For a variable, these describe its value.
    const void* address = nullptr;
    TensorType type;
  };

  static Input Describe(const Tensor& input, bool fixes_integers) {
    Gpu& gpu = Gpu::Current();
    if (kPlainData.contains(input.dtype())) {
      const bool is_fixed = fixes_integers && !kInexact.contains(input.dtype()) && !HomeOf(input) &&
                            StaysOnHost(input.dtype(), input.shape());
      return {is_fixed ? input.Clone() : gpu.Allocate(input.dtype(), input.shape())};
    }
    const Variable* variable = AsVariable(input);
    Input described;
    // After this, nothing else holds the value, so the recording can write it in place.
    const auto unshare = [&](const Tensor& from, const Tensor& to) {
      Gpu::Current().Copy(from, to);
      if (Gpu::Of(to) == &gpu) described = {{}, to.data(), {to.dtype(), to.shape()}};
    };
    if (variable) RewriteVariable(input, variable->type().dtype, unshare);
    if (!described.address) throw Unrecordable();
    return described;
  }

  // Adds a variable's value to `held`, so that no other thread frees it before the launch.
  bool Accepts(const Input& own, const Tensor& given, std::vector<Tensor>& held) const {
    if (!own.address) {
      return HomeOf(own.tensor) ||
             (!HomeOf(given) && std::memcmp(given.data(), own.tensor.data(), given.bytes()) == 0);
    }
    Variable* variable = AsVariable(given);
    if (!variable) return false;
    bool fits;
    EditStoredValue(*variable, [&](Tensor& stored) {
      fits = stored.data() == own.address && stored.shape() == own.type.shape &&
             stored.dtype() == own.type.dtype && Gpu::Of(stored) == &Gpu::Current() &&
             (stored.is_unshared() || !recording_->Writes(stored));
      held.push_back(stored);
    });
    return fits;
  }

  const std::pair<bool, bool> settings_ = CurrentSettings();
  std::vector<Input> inputs_;
  std::vector<Tensor> outputs_;
  std::optional<Recording> recording_;
};

bool Replayer::TryReplay(Ref<RefCounted>& contents, const Plan& plan, TensorPointers inputs,
                         std::span<Tensor> outputs) {
  if (contents && static_cast<Recorded&>(*contents).Replay(inputs, outputs)) return true;
  contents = nullptr;
  if (failures_ == kMostFailures) return false;
  if (calls_to_wait_ > 0) return --calls_to_wait_, false;
  calls_to_wait_ = std::exchange(next_wait_, std::min(2 * next_wait_, kLongestWait));
  try {
    contents = MakeRef<Recorded>(plan, inputs, outputs.size(), /*fixes_integers=*/failures_ > 0);
  } catch (const Unrecordable&) {
  } catch (const Error&) {
    // If it is the plan's own, the ordinary run raises it.
  }
  failures_ += !contents;
  return contents && static_cast<Recorded&>(*contents).Replay(inputs, outputs);
}

void Replayer::Run(const Plan& plan, TensorPointers inputs, std::span<Tensor> outputs) {
  const auto replay = [&](Ref<RefCounted>& contents) {
    return TryReplay(contents, plan, inputs, outputs);
  };
  if (is_worthwhile_ && slot_.TryUse(replay)) return;
  const int64_t before = QueuedCount();
  plan.Run(inputs, outputs);
  int64_t saved = QueuedCount() - before, bytes = 0;
  const auto count_copy = [&](const Tensor& tensor) {
    if (HomeOf(tensor)) --saved, bytes += tensor.bytes();
  };
  for (const Tensor* input : inputs) count_copy(*input);
  for (const Tensor& output : outputs) count_copy(output);
  is_worthwhile_ = saved >= kLeastLaunchesSaved && bytes <= saved * kBytesPerLaunch;
}

}  // namespace rillflow::cuda
