#include "tensorflow/core/compiler/fused_program.h"

#include <algorithm>
#include <cstring>
#include <optional>

#include "tensorflow/core/compiler/chains.h"
#include "tensorflow/core/kernels/cpu/elementwise/repeat.h"
#include "tensorflow/core/platform/allocator.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow {
namespace {

// Several registers, and a block of each input and output, fit the first-level cache together.
// A block of floats is a whole number of a chain's tiles.
constexpr int64_t kRegisterBytes = 3584;
constexpr int64_t kStackBytes = 8 * kRegisterBytes;
constexpr int kMostOperands = 8;
constexpr int64_t kCacheLine = 64;
// Operands this large are unlikely to be in the second-level cache.
constexpr int64_t kLeastPrefetchedBytes = 256 << 10;

}  // namespace

FusedProgram::FusedProgram(const Shape& shape, std::span<const TensorType> inputs,
                           std::vector<FusedOp> ops, std::span<const int> outputs)
    : size_(shape.num_elements()), num_inputs_(inputs.size()) {
  for (const FusedOp& op : ops) names_.push_back(op.node->op->name);
  MergeChains(inputs, ops, outputs);
  struct Held {
    int element_size;
    int place = -1;
    int last_use = -1;
  };
  std::vector<Held> values;
  for (const TensorType& input : inputs) {
    const int element_size = DTypeSize(input.dtype);
    const int64_t size = input.shape.num_elements();
    // An input that is neither whole nor a scalar gets a register when it is first read.
    values.push_back(
        {element_size, size == size_ || size == 1 ? static_cast<int>(values.size()) : -1});
    strides_.push_back(size == size_ ? element_size : 0);
  }
  for (int i = 0; i < ops.size(); ++i) {
    values.push_back({static_cast<int>(DTypeSize(ops[i].dtype))});
    for (int operand : ops[i].operands) values[operand].last_use = i;
  }
  for (int output : outputs) {
    values[output].place = strides_.size();
    strides_.push_back(values[output].element_size);
  }
  const int first_register = strides_.size();
  moments_.resize(first_register);

  std::vector<int> free_registers;
  auto new_register = [&] {
    if (free_registers.empty()) return first_register + num_registers_++;
    const int place = free_registers.back();
    free_registers.pop_back();
    return place;
  };
  auto emit = [&](Instruction instruction) {
    const int moment = instructions_.size();
    for (int place : instruction.operands) {
      if (place < num_inputs_) moments_[place] = moment;
    }
    if (instruction.result < first_register) moments_[instruction.result] = moment;
    instructions_.push_back(std::move(instruction));
  };
  for (int i = 0; i < ops.size(); ++i) {
    const FusedOp& op = ops[i];
    if (!op.loop) continue;
    if (op.operands.size() > kMostOperands) Throw(Code::kInternal, "too many operands to fuse");
    Instruction instruction{.node = op.node, .loop = op.loop, .scalars = op.links};
    for (int operand : op.operands) {
      int& place = values[operand].place;
      if (place < 0) {
        place = new_register();
        emit({op.node, nullptr, {operand}, place, 0, static_cast<int>(spreads_.size())});
        spreads_.push_back(SpreadOf(shape, inputs[operand]));
      }
      if (place < num_inputs_ && strides_[place] == 0)
        instruction.scalars |= 1u << instruction.operands.size();
      instruction.operands.push_back(place);
    }
    // A loop may write over an operand only if their elements have the same size.
    Held& result = values[num_inputs_ + i];
    auto release = [&](bool of_same_size) {
      for (int operand : op.operands) {
        Held& held = values[operand];
        if (held.last_use != i || held.place < first_register) continue;
        if ((held.element_size == result.element_size) != of_same_size) continue;
        free_registers.push_back(held.place);
        held.last_use = -1;
      }
    };
    release(true);
    if (result.place < 0) result.place = new_register();
    release(false);
    instruction.result = result.place;
    emit(std::move(instruction));
  }
  const int widest = std::ranges::max(values, {}, &Held::element_size).element_size;
  block_ = std::min(size_, kRegisterBytes / widest);
  register_bytes_ = (block_ * widest + kAlignment - 1) / kAlignment * kAlignment;
  // Only some instructions touch memory, so the processor's own prefetching would come in bursts.
  // Each instruction asks for its share of the next block instead.
  const int64_t count = instructions_.size();
  if (names_.size() > 2 && size_ >= kLeastPrefetchedBytes / widest &&
      first_register <= 2 * kMostOperands) {
    prefetch_step_ = (block_ / count / 16 + 1) * 16;
  }
}

FusedProgram::Spread FusedProgram::SpreadOf(const Shape& shape, const TensorType& input) {
  Spread spread{.element_size = static_cast<int>(DTypeSize(input.dtype))};
  int64_t dense_stride = 1;
  for (int axis = -1; axis >= -shape.rank(); --axis) {
    const int64_t size = shape.dim(axis);
    if (size == 1) continue;
    const bool repeats = axis < -input.shape.rank() || input.shape.dim(axis) == 1;
    if (!spread.sizes.empty() && (spread.strides.back() == 0) == repeats) {
      spread.sizes.back() *= size;
    } else {
      spread.sizes.push_back(size);
      spread.strides.push_back(repeats ? 0 : dense_stride);
    }
    if (!repeats) dense_stride *= size;
  }
  return spread;
}

void FusedProgram::Load(const Spread& spread, const char* from, int64_t begin, int64_t count,
                        char* to) {
  const auto& [sizes, strides, element_size] = spread;
  Dims position(sizes.size());
  int64_t offset = 0;
  for (int axis = 0; axis < sizes.size(); begin /= sizes[axis++]) {
    position[axis] = begin % sizes[axis];
    offset += position[axis] * strides[axis];
  }
  while (count > 0) {
    const int64_t run = std::min(count, sizes[0] - position[0]);
    const char* source = from + offset * element_size;
    if (strides[0] != 0) {
      std::memcpy(to, source, run * element_size);
    } else if (element_size == sizeof(uint32_t)) {
      uint32_t bits;
      std::memcpy(&bits, source, sizeof bits);
      std::fill_n(reinterpret_cast<uint32_t*>(to), run, bits);
    } else {
      std::memcpy(to, source, element_size);
      RepeatFirst(to, run, element_size);
    }
    to += run * element_size;
    count -= run;
    offset -= std::exchange(position[0], 0) * strides[0];
    for (int axis = 1; axis < sizes.size(); ++axis) {
      offset += strides[axis];
      if (++position[axis] < sizes[axis]) break;
      offset -= std::exchange(position[axis], 0) * strides[axis];
    }
  }
}

void FusedProgram::Prefetch(void* const* data, int64_t begin, int64_t count) const {
  for (int place = 0; place < strides_.size(); ++place) {
    const char* first = static_cast<const char*>(data[place]) + begin * strides_[place];
    for (int64_t byte = 0; byte < count * strides_[place]; byte += kCacheLine) {
      __builtin_prefetch(first + byte);
    }
  }
}

void FusedProgram::RunRange(void* const* data, int64_t begin, int64_t end) const {
  alignas(kAlignment) char stack[kStackBytes];
  std::optional<Scratch<char>> heap;
  const int64_t bytes = num_registers_ * register_bytes_;
  char* const registers = bytes <= kStackBytes ? stack : heap.emplace(bytes).data();
  const int first_register = strides_.size();
  const Instruction* instruction = nullptr;
  auto address = [&](int place) {
    return place < first_register ? static_cast<char*>(data[place]) + begin * strides_[place]
                                  : registers + (place - first_register) * register_bytes_;
  };
  try {
    for (; begin < end; begin += block_) {
      const int64_t count = std::min(block_, end - begin);
      int64_t ahead = begin + block_;
      const int64_t ahead_end = prefetch_step_ > 0 ? std::min(ahead + block_, end) : 0;
      for (const Instruction& next : instructions_) {
        instruction = &next;
        if (ahead < ahead_end) {
          Prefetch(data, ahead, std::min(prefetch_step_, ahead_end - ahead));
          ahead += prefetch_step_;
        }
        const void* operands[kMostOperands];
        for (int i = 0; i < next.operands.size(); ++i) operands[i] = address(next.operands[i]);
        if (next.loop) {
          next.loop(operands, address(next.result), count, next.scalars);
        } else {
          Load(spreads_[next.spread], address(next.operands[0]), begin, count,
               address(next.result));
        }
      }
    }
  } catch (Error& error) {
    error.Blame(instruction->node->op->name);
    AppendOrigin(error, *instruction->node);
    throw;
  }
}

void FusedProgram::Run(void* const* data) const {
  if (size_ == block_) return RunRange(data, 0, size_);
  const int64_t blocks_per_range = GrainForCost(2 * names_.size() * block_);
  ParallelFor(size_, blocks_per_range * block_,
              [&](int64_t begin, int64_t end) { RunRange(data, begin, end); });
}

bool FusedProgram::CanOverwrite(int output, int input) const {
  const int place = num_inputs_ + output;
  return strides_[input] == strides_[place] && moments_[input] <= moments_[place];
}

}  // namespace rillflow
