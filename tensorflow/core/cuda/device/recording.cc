#include "tensorflow/core/cuda/device/recording.h"

#include <exception>

#include "tensorflow/core/runtime/context.h"

namespace rillflow::cuda {
namespace {

thread_local Recording* current_recording = nullptr;

std::mutex slots_mutex;
std::unordered_set<RecordingSlot*>& AllSlots() {
  static auto& slots = *new std::unordered_set<RecordingSlot*>;
  return slots;
}

}  // namespace

// A replay runs in the order of recording, so a later tensor may take a dead one's memory.
class Recording::Block final : public DeviceBuffer {
 public:
  Block(Gpu& gpu, Tensor memory, std::shared_ptr<FreeBlocks> free_blocks)
      : DeviceBuffer(gpu), memory_(std::move(memory)), free_blocks_(std::move(free_blocks)) {}
  ~Block() override { free_blocks_->emplace(memory_.size(), memory_); }

 private:
  Tensor memory_;
  std::shared_ptr<FreeBlocks> free_blocks_;
};

Recording* Recording::Current() { return current_recording; }

void RequireNotRecording() {
  if (current_recording) throw Unrecordable();
}

// A stream of its own leaves the GPU's stream to other threads, and to allocations.
Recording::Recording(FunctionRef<void(Recording&)> work) : gpu_(Gpu::Current()) {
  RF_DRIVER(cuStreamCreate, &stream_, CU_STREAM_NON_BLOCKING);
  std::exception_ptr failure;
  try {
    Capture(work);
  } catch (...) {
    failure = std::current_exception();
  }
  WithoutThrowing([&] { RF_DRIVER(cuStreamDestroy, stream_); });
  if (failure) std::rethrow_exception(failure);
}

void Recording::Capture(FunctionRef<void(Recording&)> work) {
  // The other modes forbid allocating and loading kernels meanwhile.
  RF_DRIVER(cuStreamBeginCapture, stream_, CU_STREAM_CAPTURE_MODE_RELAXED);
  std::exception_ptr failure;
  try {
    const ScopedAssignment<Recording*> recording(current_recording, this);
    work(*this);
  } catch (...) {
    failure = std::current_exception();
  }
  CUgraph graph = nullptr;
  CUresult result = RF_IMPORT(DriverLibrary, cuStreamEndCapture)(stream_, &graph);
  if (result == CUDA_SUCCESS && !failure) {
    result = RF_IMPORT(DriverLibrary, cuGraphInstantiateWithFlags)(&graph_, graph, 0);
  }
  if (graph) WithoutThrowing([&] { RF_DRIVER(cuGraphDestroy, graph); });
  if (failure) std::rethrow_exception(failure);
  Check(result, "capturing a CUDA graph");
}

Recording::~Recording() {
  WithoutThrowing([&] {
    const Gpu::Scope scope(gpu_);
    RF_DRIVER(cuGraphExecDestroy, graph_);
  });
}

CUstream Recording::Queue(Gpu& gpu) {
  // A loop could go on for much longer than a graph is worth building.
  constexpr int64_t kLongest = 50'000;
  if (&gpu != &gpu_ || ++length_ > kLongest) throw Unrecordable();
  return stream_;
}

Tensor Recording::Allocate(Gpu& gpu, DType dtype, const Shape& shape) {
  if (&gpu != &gpu_) throw Unrecordable();
  const int64_t bytes = ArrayBytes(shape.num_elements(), DTypeSize(dtype));
  const auto found = free_blocks_->lower_bound(bytes);
  const Tensor memory = found != free_blocks_->end() && found->first / 2 <= bytes
                            ? free_blocks_->extract(found).mapped()
                            : gpu.AllocateFromPool(DType::kUInt8, {bytes});
  return Tensor(dtype, shape, MakeRef<Block>(gpu, memory, free_blocks_), memory.mutable_data());
}

Tensor Recording::Refreshed(DType dtype, const Shape& shape, std::function<Tensor()> make) {
  return refreshed_.emplace_back(gpu_.AllocateFromPool(dtype, shape), std::move(make)).first;
}

void Recording::Replay() {
  for (const auto& [place, make] : refreshed_) gpu_.Copy(make(), place);
  RF_DRIVER(cuGraphLaunch, graph_, gpu_.Queue());
}

RecordingSlot::RecordingSlot(Gpu& gpu) : gpu_(gpu) {
  std::lock_guard lock(slots_mutex);
  AllSlots().insert(this);
}

RecordingSlot::~RecordingSlot() {
  std::lock_guard lock(slots_mutex);
  AllSlots().erase(this);
}

void RecordingSlot::EmptyAll(Gpu& gpu) {
  // They are destroyed after the lock is released.
  std::vector<Ref<RefCounted>> dropped;
  std::lock_guard lock(slots_mutex);
  for (RecordingSlot* slot : AllSlots()) {
    if (&slot->gpu_ != &gpu) continue;
    slot->TryUse([&](Ref<RefCounted>& contents) {
      dropped.push_back(std::move(contents));
      return true;
    });
  }
}

bool RecordingSlot::TryUse(FunctionRef<bool(Ref<RefCounted>&)> use) {
  if (is_in_use_.test_and_set()) return false;
  const std::unique_ptr<std::atomic_flag, decltype([](std::atomic_flag* flag) { flag->clear(); })>
      release(&is_in_use_);
  return use(contents_);
}

}  // namespace rillflow::cuda
