// Capturing a thread's work on a GPU as a CUDA graph, which then replays at the cost of one launch.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <unordered_set>

#include "tensorflow/core/cuda/device/gpu.h"

namespace rillflow::cuda {

// Thrown by whatever a replay could not repeat, such as reading a result on the host. Nothing that
// was recorded has run, so the work can then be done in the ordinary way.
struct Unrecordable {};
void RequireNotRecording();

// It owns the memory of every tensor that was made while it was recorded.
class Recording {
 public:
  // Null unless the thread is recording.
  static Recording* Current();

  // Records what `work` queues on the current GPU. No tensor that it made may outlive this.
  explicit Recording(FunctionRef<void(Recording&)> work);
  Recording(const Recording&) = delete;
  ~Recording();

  void Replay();
  bool Writes(const Tensor& variable_value) const {
    return written_.contains(variable_value.data());
  }

  // The rest is for use while recording.
  CUstream Queue(Gpu& gpu);
  Tensor Allocate(Gpu& gpu, DType dtype, const Shape& shape);
  // Keeps alive a tensor that the graph reads.
  Tensor Keep(Tensor tensor) { return kept_.emplace_back(std::move(tensor)); }
  // A tensor on the GPU that is set to make() before each replay.
  Tensor Refreshed(DType dtype, const Shape& shape, std::function<Tensor()> make);
  void NoteWrite(const Tensor& variable_value) { written_.insert(variable_value.data()); }

 private:
  class Block;
  // Blocks that no tensor uses at this point of the recording, by their size.
  using FreeBlocks = std::multimap<int64_t, Tensor>;

  void Capture(FunctionRef<void(Recording&)> work);

  Gpu& gpu_;
  CUstream stream_ = nullptr;
  CUgraphExec graph_ = nullptr;
  int64_t length_ = 0;
  std::shared_ptr<FreeBlocks> free_blocks_ = std::make_shared<FreeBlocks>();
  std::vector<Tensor> kept_;
  std::vector<std::pair<Tensor, std::function<Tensor()>>> refreshed_;
  std::unordered_set<const void*> written_;
};

// Holds a recording and what goes with it, until their memory is wanted for something else.
class RecordingSlot {
 public:
  explicit RecordingSlot(Gpu& gpu);
  RecordingSlot(const RecordingSlot&) = delete;
  ~RecordingSlot();

  // Empties the slots of this GPU that are not in use.
  static void EmptyAll(Gpu& gpu);

  // Passes the contents to `use`, unless another thread is using them. Returns false then, and
  // otherwise what `use` does.
  bool TryUse(FunctionRef<bool(Ref<RefCounted>&)> use);

 private:
  Gpu& gpu_;
  std::atomic_flag is_in_use_;
  Ref<RefCounted> contents_;
};

}  // namespace rillflow::cuda
