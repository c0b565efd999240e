// Straight-line allocation: when registers run out, the value that is needed last goes to memory.
#include "tensorflow/core/compiler/machine_code/register_allocation.h"

#include <algorithm>
#include <climits>

namespace rillflow::machine_code {
namespace {

constexpr int kNever = INT_MAX;
// Of a loop's body, which should fit the cache of decoded instructions many times.
constexpr int kMostInstructions = 600;

bool IsFusedMultiplyAdd(Opcode opcode) {
  return opcode >= Opcode::kMulAdd && opcode <= Opcode::kMulSub;
}

bool Commutes(Opcode opcode) {
  using enum Opcode;
  return opcode == kAdd || opcode == kMul || opcode == kAnd || opcode == kOr || opcode == kXor ||
         IsFusedMultiplyAdd(opcode);
}

// The input that the instruction can take from memory, or -1.
int MemoryInput(const Instruction& instruction) {
  using enum Opcode;
  if (instruction.inputs[1] != kNoValue) return 1;
  const Opcode opcode = instruction.opcode;
  return opcode == kSqrt || opcode == kIntToFloat || opcode == kRound ? 0 : -1;
}

// For each value the last instruction that needs it, or -1. One with no result needs itself.
std::vector<int> LastUses(std::span<const Instruction> code) {
  std::vector<int> last_uses(code.size(), -1);
  for (int i = code.size() - 1; i >= 0; --i) {
    if (!code[i].has_result()) last_uses[i] = i;
    if (last_uses[i] < 0) continue;
    for (int input : code[i].inputs) {
      if (input != kNoValue) last_uses[input] = std::max(last_uses[input], i);
    }
  }
  return last_uses;
}

// Allocates one block. A value of it is an instruction's result for one of the `width` vectors.
class BlockAllocator {
 public:
  // `homes` has the places in memory of the values that pass between blocks.
  BlockAllocator(std::span<const Instruction> code, std::span<const Place> homes, int width,
                 int first_spare_vector)
      : code_(code), width_(width), values_(code.size() * width), stack_end_(first_spare_vector) {
    for (int i = 0; i < code.size(); ++i) values_[i * width].home = homes[i];
    std::ranges::fill(holders_, kNoValue);
  }

  int stack_end() const { return stack_end_; }

  Block Run(std::span<const int> order) {
    std::vector<Task> tasks;
    for (int index : order) {
      for (int vector = 0; vector < width_; ++vector) tasks.push_back(MakeTask(index, vector));
    }
    for (int moment = tasks.size() - 1; moment >= 0; --moment) {
      Task& task = tasks[moment];
      for (Use& use : task.inputs) {
        if (use.value != kNoValue) use.next = values_[use.value].next_use;
      }
      for (Use& use : task.inputs) {
        if (use.value != kNoValue) values_[use.value].next_use = moment;
      }
    }
    for (; moment_ < tasks.size(); ++moment_) Perform(tasks[moment_]);
    return std::move(block_);
  }

 private:
  struct Held {
    int in_register = -1;
    Place home;
    bool is_spilled = false;
    int next_use = kNever;
  };
  struct Use {
    int value = kNoValue;
    int next = kNever;
  };
  struct Task {
    int value;
    Use inputs[3];
  };

  Task MakeTask(int index, int vector) const {
    Task task{index * width_ + vector};
    for (int i = 0; i < 3 && code_[index].inputs[i] != kNoValue; ++i) {
      const int input = code_[index].inputs[i];
      task.inputs[i].value = input * width_ + (code_[input].pace == Pace::kPerElement ? vector : 0);
    }
    return task;
  }

  Place PlaceOf(int value) const {
    const Held& held = values_[value];
    return held.in_register >= 0 ? Place{Place::kRegister, held.in_register} : held.home;
  }
  bool IsInRegister(Use use) const { return values_[use.value].in_register >= 0; }
  void Copy(Place from, Place to) { block_.push_back({nullptr, to, {from}}); }

  // Whether its register may be overwritten at no cost but a later load.
  bool IsSpare(Use use) const {
    return IsInRegister(use) &&
           (use.next == kNever || (values_[use.value].home.kind && use.next > moment_ + 1));
  }

  void Vacate(int index) {
    if (holders_[index] == kNoValue) return;
    values_[std::exchange(holders_[index], kNoValue)].in_register = -1;
  }

  void Hold(int value, int index) {
    Vacate(index);
    holders_[index] = value;
    values_[value].in_register = index;
  }

  // An empty register, or -1 if that would take a spill and `may_spill` is false. The current
  // instruction's inputs are needed soonest, so they stay.
  int TakeRegister(bool may_spill = true) {
    const auto worth = [&](int holder) -> int64_t {
      if (holder == kNoValue) return -int64_t{kNever};
      const Held& held = values_[holder];
      return -int64_t{held.next_use - moment_} * (held.home.kind ? 16 : 1);
    };
    int index = std::ranges::find(holders_, kNoValue) - holders_;
    if (index < kNumRegisters) return index;
    index = std::ranges::min_element(holders_, {}, worth) - holders_;
    Held& held = values_[holders_[index]];
    if (!held.home.kind) {
      if (!may_spill) return -1;
      if (spare_vectors_.empty()) spare_vectors_.push_back(stack_end_++);
      held.home = {Place::kStack, spare_vectors_.back()};
      held.is_spilled = true;
      spare_vectors_.pop_back();
      Copy({Place::kRegister, index}, held.home);
    } else if (held.next_use == moment_) {
      return -1;
    }
    Vacate(index);
    return index;
  }

  void Fetch(Use use, bool is_required = true) {
    if (use.value == kNoValue || IsInRegister(use)) return;
    const int index = TakeRegister(is_required);
    if (index < 0) return;
    Copy(values_[use.value].home, {Place::kRegister, index});
    Hold(use.value, index);
  }

  // Moves on to the inputs' next uses.
  void Finish(const Task& task) {
    for (const Use& use : task.inputs) {
      if (use.value == kNoValue) continue;
      Held& held = values_[use.value];
      held.next_use = use.next;
      if (use.next != kNever) continue;
      if (held.in_register >= 0) Vacate(held.in_register);
      if (std::exchange(held.is_spilled, false)) spare_vectors_.push_back(held.home.index);
    }
  }

  // The result overwrites a factor or the addend, or else a copy of the addend.
  void PlaceFusedMultiplyAdd(Task& task, Placed& placed) {
    auto& [first, second, addend] = task.inputs;
    if (IsSpare(second) && (second.next == kNever || !IsSpare(first))) std::swap(first, second);
    Fetch(first);
    const bool takes_first = IsSpare(first) && (first.next == kNever || !IsSpare(addend));
    if (takes_first && !IsInRegister(addend)) Fetch(second);
    const bool takes_copy = !takes_first && !IsSpare(addend);
    placed.result = takes_copy ? Place{Place::kRegister, TakeRegister()}
                               : PlaceOf((takes_first ? first : addend).value);
    for (int i = 0; i < 3; ++i) placed.inputs[i] = PlaceOf(task.inputs[i].value);
    if (takes_copy) Copy(std::exchange(placed.inputs[2], placed.result), placed.result);
    Finish(task);
  }

  void PlaceOther(Task& task, Placed& placed) {
    const int in_memory = MemoryInput(*placed.instruction);
    for (int i = 0; i < 3; ++i) {
      if (i != in_memory) Fetch(task.inputs[i]);
    }
    for (int i = 0; i < 3 && task.inputs[i].value != kNoValue; ++i) {
      placed.inputs[i] = PlaceOf(task.inputs[i].value);
    }
    // A spill for the result comes first, so it must not take the stack from an input.
    std::vector<int> earlier = std::exchange(spare_vectors_, {});
    Finish(task);
    std::swap(earlier, spare_vectors_);
    if (placed.instruction->has_result()) placed.result = {Place::kRegister, TakeRegister()};
    spare_vectors_.insert(spare_vectors_.end(), earlier.begin(), earlier.end());
  }

  void Perform(Task& task) {
    const Instruction& instruction = code_[task.value / width_];
    // What the next vector needs too is loaded once.
    for (const Use& use : task.inputs) {
      if (use.next == moment_ + 1) Fetch(use, /*is_required=*/false);
    }
    if (Commutes(instruction.opcode) && !IsInRegister(task.inputs[0])) {
      std::swap(task.inputs[0], task.inputs[1]);
    }
    Placed placed{.instruction = &instruction, .vector = task.value % width_};
    IsFusedMultiplyAdd(instruction.opcode) ? PlaceFusedMultiplyAdd(task, placed)
                                           : PlaceOther(task, placed);
    block_.push_back(placed);
    if (!instruction.has_result()) return;
    const Held& result = values_[task.value];
    if (result.home.kind) Copy(placed.result, result.home);
    result.next_use == kNever ? Vacate(placed.result.index) : Hold(task.value, placed.result.index);
  }

  const std::span<const Instruction> code_;
  const int width_;
  std::vector<Held> values_;
  int holders_[kNumRegisters];
  int stack_end_;
  std::vector<int> spare_vectors_;
  int moment_ = 0;
  Block block_;
};

// As many vectors as leave few values to spill. Long chains of arithmetic wait on their latencies,
// so for them more vectors are worth some spills.
int ChooseWidth(std::span<const Instruction> code, std::span<const int> order,
                std::span<const int> last_uses) {
  std::vector<int> ends(last_uses.size());
  int live = 0, total_live = 1, accesses = 0;
  for (int index : order) {
    ++ends[last_uses[index]];
    total_live += live += 1 - ends[index];
    accesses += IsMemoryAccess(code[index].opcode);
  }
  const int count = std::max<int>(order.size(), 1);
  const bool is_long = count >= 6 * accesses;
  const int for_registers = (is_long ? kNumRegisters + 6 : kNumRegisters - 2) * count / total_live;
  return std::clamp(std::min(for_registers, kMostInstructions / count), 1, is_long ? 6 : 4);
}

}  // namespace

Blocks AllocateRegisters(const VectorCode& vector_code) {
  const std::span<const Instruction> code = vector_code.instructions();
  const std::vector<int> last_uses = LastUses(code);
  Blocks blocks;
  std::vector<Place> homes(code.size());
  std::vector<int> orders[3];
  for (int i = 0; i < code.size(); ++i) {
    if (last_uses[i] < 0) continue;
    if (code[i].opcode == Opcode::kConstant) {
      homes[i] = {Place::kConstant, static_cast<int>(blocks.constants.size())};
      blocks.constants.push_back(code[i].immediate);
      continue;
    }
    orders[static_cast<int>(code[i].pace)].push_back(i);
    for (int input : code[i].inputs) {
      if (input == kNoValue || homes[input].kind || code[input].pace == code[i].pace) continue;
      homes[input] = {Place::kStack, blocks.stack_vectors++};
    }
  }
  const int first_spare_vector = blocks.stack_vectors;
  const auto allocate = [&](std::span<const int> order, int width) {
    BlockAllocator allocator(code, homes, width, first_spare_vector);
    Block block = allocator.Run(order);
    blocks.stack_vectors = std::max(blocks.stack_vectors, allocator.stack_end());
    return block;
  };
  blocks.before_rows = allocate(orders[0], 1);
  blocks.before_elements = allocate(orders[1], 1);
  blocks.for_one_vector = allocate(orders[2], 1);
  blocks.width = ChooseWidth(code, orders[2], last_uses);
  if (blocks.width > 1) blocks.for_many_vectors = allocate(orders[2], blocks.width);
  return blocks;
}

}  // namespace rillflow::machine_code
