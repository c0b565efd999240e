// Gives each intermediate of known size a place in one arena, which is reused once it is dead.
// What may outlive the run (a result, or the input of an op that could keep it) stays outside.
#include <algorithm>
#include <map>
#include <set>

#include "tensorflow/core/compiler/plan.h"
#include "tensorflow/core/platform/allocator.h"

namespace rillflow {
namespace {

// Best fit, joining neighbours as they are freed.
class Arena {
 public:
  int64_t size() const { return size_; }

  int64_t Take(int64_t bytes) {
    const auto fit = by_size_.lower_bound({bytes, 0});
    if (fit != by_size_.end()) {
      const auto [length, offset] = *fit;
      Remove(offset, length);
      if (length > bytes) Insert(offset + bytes, length - bytes);
      return offset;
    }
    int64_t offset = size_;
    if (!by_offset_.empty()) {
      const auto [last, length] = *by_offset_.rbegin();
      if (last + length == size_) Remove(offset = last, length);
    }
    size_ = AddDims(offset, bytes);
    return offset;
  }

  void Give(int64_t offset, int64_t bytes) {
    if (const auto next = by_offset_.find(offset + bytes); next != by_offset_.end()) {
      bytes += next->second;
      Remove(next->first, next->second);
    }
    if (const auto next = by_offset_.lower_bound(offset); next != by_offset_.begin()) {
      const auto [previous, length] = *std::prev(next);
      if (previous + length == offset) {
        Remove(offset = previous, length);
        bytes += length;
      }
    }
    Insert(offset, bytes);
  }

 private:
  void Insert(int64_t offset, int64_t bytes) {
    by_offset_[offset] = bytes;
    by_size_.insert({bytes, offset});
  }
  void Remove(int64_t offset, int64_t bytes) {
    by_offset_.erase(offset);
    by_size_.erase({bytes, offset});
  }

  int64_t size_ = 0;
  std::map<int64_t, int64_t> by_offset_;
  std::set<std::pair<int64_t, int64_t>> by_size_;
};

// Zero if the slot cannot lie in the arena.
int64_t ArenaBytes(const Slot& slot) {
  const int64_t count = slot.shape.num_elements();
  if (count <= 0 || !kPlainData.contains(slot.dtype)) return 0;
  return (ArrayBytes(count, DTypeSize(slot.dtype)) + kAlignment - 1) / kAlignment * kAlignment;
}

bool IsView(const Step& step) { return step.node && step.node->op->has(kView); }

// Whether the step writes into the memory that it is given, and keeps none of its inputs.
bool IsPlainComputation(const Step& step) {
  if (!step.node) return true;
  const Node& node = *step.node;
  return !IsStateful(*node.op, node.attrs) && !node.op->has(kMayBlock) &&
         std::ranges::none_of(node.outputs,
                              [](const ValueInfo& info) { return kObjects.contains(info.dtype); });
}

class MemoryPlanner {
 public:
  explicit MemoryPlanner(Plan& plan)
      : plan_(plan), uses_(plan.slots.size()), end_(plan.steps.size()) {}

  void Run() {
    FindLifetimes();
    std::vector<std::vector<int>> dying(end_ + 1);
    for (int slot = 0; slot < uses_.size(); ++slot) {
      if (uses_[slot].fits_arena) dying[uses_[slot].last_with_views].push_back(slot);
    }
    for (int moment = 0; moment < end_; ++moment) {
      PlaceOutputs(plan_.steps[moment], moment);
      FindLastReads(plan_.steps[moment], moment);
      for (int slot : dying[moment]) {
        if (!uses_[slot].is_inherited)
          arena_.Give(plan_.slots[slot].offset, ArenaBytes(plan_.slots[slot]));
      }
    }
    plan_.arena_bytes = arena_.size();
    for (int slot = 0; slot < uses_.size(); ++slot) {
      if (plan_.slots[slot].in_arena() || plan_.slots[slot].constant) continue;
      const int last = uses_[slot].last;
      (last < end_ ? plan_.steps[last].expired : plan_.expired).push_back(slot);
    }
    // A view that lies in the arena is in place before the run starts.
    std::erase_if(plan_.steps, [&](const Step& step) {
      return IsView(step) && plan_.slots[step.outputs[0]].in_arena() && step.expired.empty();
    });
  }

 private:
  struct Use {
    // The slot whose memory this one views, or itself.
    int owner = 0;
    int last = 0;
    int last_with_views = 0;
    bool fits_arena = false;
    // Whether an output has taken over its memory.
    bool is_inherited = false;
    // The slot of the variable that it is a read of, or -1.
    int variable = -1;
  };

  void FindLifetimes() {
    for (int slot = 0; slot < uses_.size(); ++slot) uses_[slot].owner = slot;
    auto touch = [&](int slot, int moment, bool escapes) {
      uses_[slot].last = moment;
      Use& owner = uses_[uses_[slot].owner];
      owner.last_with_views = moment;
      if (escapes) owner.fits_arena = false;
    };
    for (int moment = 0; moment < end_; ++moment) {
      const Step& step = plan_.steps[moment];
      const bool is_plain = IsPlainComputation(step);
      for (int slot : step.inputs) touch(slot, moment, !is_plain);
      for (int slot : step.outputs) {
        if (IsView(step) && slot == step.outputs[0]) {
          uses_[slot].owner = uses_[step.inputs[0]].owner;
        } else {
          uses_[slot].fits_arena = is_plain && ArenaBytes(plan_.slots[slot]) > 0;
        }
        if (step.node && step.node->op->name == "ReadVariableOp")
          uses_[slot].variable = step.inputs[0];
        touch(slot, moment, false);
      }
    }
    for (int slot : plan_.outputs) touch(slot, end_, true);
  }

  // The inputs of a fused step whose memory is free after it, and which it reads in only one way.
  std::vector<int> SpareInputs(const Step& step, int moment) const {
    constexpr int kMostConsidered = 16;
    std::vector<int> spare;
    if (!step.program) return spare;
    std::map<int, int> readings;
    for (int slot : step.inputs) ++readings[uses_[slot].owner];
    for (int i = 0; i < step.inputs.size() && spare.size() < kMostConsidered; ++i) {
      const int owner = uses_[step.inputs[i]].owner;
      if (uses_[owner].fits_arena && uses_[owner].last_with_views == moment &&
          readings[owner] == 1) {
        spare.push_back(i);
      }
    }
    return spare;
  }

  void FindLastReads(Step& step, int moment) const {
    int output = step.outputs.size();
    for (Update& update : step.updates) {
      for (int i = 0; i < step.inputs.size(); ++i) {
        const Use& use = uses_[step.inputs[i]];
        if (uses_[use.owner].variable == step.inputs[update.variable] && use.last == moment &&
            step.program->CanOverwrite(output, i)) {
          update.last_reads.push_back(i);
        }
      }
      ++output;
    }
  }

  void PlaceOutputs(const Step& step, int moment) {
    std::vector<int> spare = SpareInputs(step, moment);
    for (int i = 0; i < step.outputs.size(); ++i) {
      Slot& slot = plan_.slots[step.outputs[i]];
      const Use& use = uses_[step.outputs[i]];
      if (use.owner != step.outputs[i]) {
        const bool is_fixed =
            std::all_of(step.inputs.begin() + 1, step.inputs.end(),
                        [&](int input) { return bool(plan_.slots[input].constant); });
        if (is_fixed && plan_.slots[step.inputs[0]].in_arena() && slot.shape.is_fully_defined()) {
          slot.offset = plan_.slots[use.owner].offset;
        }
        continue;
      }
      if (!use.fits_arena) continue;
      const auto donor = std::ranges::find_if(
          spare, [&](int input) { return step.program->CanOverwrite(i, input); });
      if (donor == spare.end()) {
        slot.offset = arena_.Take(ArenaBytes(slot));
        continue;
      }
      const int owner = uses_[step.inputs[*donor]].owner;
      slot.offset = plan_.slots[owner].offset;
      uses_[owner].is_inherited = true;
      spare.erase(donor);
    }
  }

  Plan& plan_;
  std::vector<Use> uses_;
  const int end_;
  Arena arena_;
};

}  // namespace

void PlanMemory(Plan& plan) { MemoryPlanner(plan).Run(); }

}  // namespace rillflow
