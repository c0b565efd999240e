#include "tensorflow/core/kernels/cpu/elementwise/broadcast.h"

#include <algorithm>
#include <cstring>

#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow {
namespace {

// Rows shorter than this are not worth a call each, so several make a tile for one call.
constexpr int64_t kShortRow = 160;
constexpr int64_t kTileBytes = 4096;
// Expansion writes whole chunks, and so may run this far past a tile's end.
constexpr int64_t kChunkBytes = 32;

struct Operand {
  const char* data;
  int64_t element_size;
  Dims strides;  // In bytes, and zero along the axes that it is broadcast over.
};

// The iteration space: innermost axis first, without axes of size one, and with neighbours merged
// wherever every operand treats them alike.
struct Space {
  Dims sizes;
  SmallVector<Operand, 3> operands;
  bool is_plain_data = true;
};

Space Coalesce(std::span<const Tensor* const> inputs, const Tensor& output) {
  Space space;
  int64_t steps[kMaxLoopInputs];
  for (const Tensor* input : inputs) {
    const int64_t size = steps[space.operands.size()] = DTypeSize(input->dtype());
    space.operands.push_back({input->data<char>(), size, {}});
    space.is_plain_data &= kPlainData.contains(input->dtype());
  }
  unsigned previous = ~0u;
  for (int back = 1; back <= output.rank(); ++back) {
    const int64_t size = output.dim(-back);
    if (size == 1) continue;
    unsigned moving = 0;
    for (int i = 0; i < inputs.size(); ++i) {
      moving |= unsigned{back <= inputs[i]->rank() && inputs[i]->dim(-back) != 1} << i;
    }
    if (moving != previous) space.sizes.push_back(1);
    space.sizes.back() *= size;
    for (int i = 0; i < inputs.size(); ++i) {
      const bool moves = moving >> i & 1;
      if (moving != previous) space.operands[i].strides.push_back(moves ? steps[i] : 0);
      if (moves) steps[i] *= size;
    }
    previous = moving;
  }
  return space;
}

// Counts through the axes from `first_axis` outwards, and keeps each operand's address.
class Cursor {
 public:
  Cursor(const Space& space, int first_axis, int64_t position)
      : space_(space), first_axis_(first_axis), index_(space.sizes.size(), 0) {
    for (int i = 0; i < space.operands.size(); ++i) addresses_[i] = space.operands[i].data;
    for (int axis = first_axis; position > 0; position /= space.sizes[axis++]) {
      Move(axis, position % space.sizes[axis]);
    }
  }

  const char* address(int operand) const { return addresses_[operand]; }

  void Advance() {
    for (int axis = first_axis_; axis < index_.size(); ++axis) {
      if (index_[axis] + 1 < space_.sizes[axis]) return Move(axis, 1);
      Move(axis, -index_[axis]);
    }
  }

 private:
  void Move(int axis, int64_t distance) {
    index_[axis] += distance;
    for (int i = 0; i < space_.operands.size(); ++i) {
      addresses_[i] += distance * space_.operands[i].strides[axis];
    }
  }

  const Space& space_;
  int first_axis_;
  Dims index_;
  const char* addresses_[kMaxLoopInputs];
};

// One call for each row, or for the part of it that a thread has.
void RunRows(Loop loop, const Space& space, const Tensor& output, int cost) {
  const int64_t row = space.sizes[0], output_size = DTypeSize(output.dtype());
  const int arity = space.operands.size();
  unsigned scalars = 0;
  for (int i = 0; i < arity; ++i) scalars |= unsigned{space.operands[i].strides[0] == 0} << i;
  ParallelFor(output.size(), GrainForCost(cost), [&](int64_t begin, int64_t end) {
    Cursor cursor(space, 1, begin / row);
    for (int64_t column = begin % row; begin < end; column = 0, cursor.Advance()) {
      const void* pointers[kMaxLoopInputs];
      for (int i = 0; i < arity; ++i) {
        pointers[i] = cursor.address(i) + column * space.operands[i].strides[0];
      }
      const int64_t count = std::min(row - column, end - begin);
      loop(pointers, output.mutable_data<char>() + begin * output_size, count, scalars);
      begin += count;
    }
  });
}

// Writes each of `rows` elements `length` times.
template <typename Word>
void RepeatEach(const char* from, int64_t rows, int64_t length, char* to) {
  using Lanes [[gnu::vector_size(16)]] = Word;
  for (int64_t row = 0; row < rows; ++row, from += sizeof(Word)) {
    Word word;
    std::memcpy(&word, from, sizeof(Word));
    const Lanes lanes = Lanes{} + word;
    char* const end = to + length * sizeof(Word);
    for (; to < end; to += kChunkBytes) {
      std::memcpy(to, &lanes, 16);
      std::memcpy(to + 16, &lanes, 16);
    }
    to = end;
  }
}

// Writes out `count` steps along `axis` of an operand, broadcast over all the axes within.
void Expand(const Space& space, const Operand& operand, int axis, int64_t count, const char* from,
            char* to) {
  const int64_t stride = operand.strides[axis], row = space.sizes[0];
  int64_t step = operand.element_size;
  for (int inner = 0; inner < axis; ++inner) step *= space.sizes[inner];
  if (stride == step) return void(std::memcpy(to, from, count * step));
  if (axis == 1 && stride != 0) {
    if (stride == 1) return RepeatEach<uint8_t>(from, count, row, to);
    if (stride == 2) return RepeatEach<uint16_t>(from, count, row, to);
    if (stride == 4) return RepeatEach<uint32_t>(from, count, row, to);
    if (stride == 8) return RepeatEach<uint64_t>(from, count, row, to);
  }
  if (axis == 0) std::memcpy(to, from, step);
  for (int64_t i = 0; axis > 0 && i < (stride == 0 ? 1 : count); ++i) {
    Expand(space, operand, axis - 1, space.sizes[axis - 1], from + i * stride, to + i * step);
  }
  for (int64_t done = 1; stride == 0 && done < count; done *= 2) {
    std::memcpy(to + done * step, to, std::min(done, count - done) * step);
  }
}

// One call for each tile: all of the axes within `axis`, and some steps along it. An operand that
// is neither contiguous nor constant over a tile is written out, unless the last tile's will do.
void RunTiles(Loop loop, const Space& space, const Tensor& output, int cost) {
  const int arity = space.operands.size();
  int64_t capacity = kTileBytes, slab = space.sizes[0];
  for (const Operand& operand : space.operands) {
    capacity = std::min(capacity, kTileBytes / operand.element_size);
  }
  int axis = 1;
  while (axis + 1 < space.sizes.size() && slab * space.sizes[axis] <= capacity) {
    slab *= space.sizes[axis++];
  }
  const int64_t length = space.sizes[axis], slab_bytes = slab * DTypeSize(output.dtype());
  const int64_t most_steps = capacity / slab;

  unsigned scalars = 0, expanded = 0;
  for (int i = 0; i < arity; ++i) {
    const int64_t* strides = space.operands[i].strides.data();
    const int64_t still_axes = std::count(strides, strides + axis + 1, 0);
    if (still_axes > 0) (still_axes == axis + 1 ? scalars : expanded) |= 1u << i;
  }

  ParallelFor(output.size() / slab, GrainForCost(cost * slab), [&](int64_t begin, int64_t end) {
    alignas(64) char tiles[kMaxLoopInputs][kTileBytes + 2 * kChunkBytes];
    const char* tile_source[kMaxLoopInputs] = {};
    int64_t tile_steps[kMaxLoopInputs] = {};
    Cursor cursor(space, axis + 1, begin / length);
    for (int64_t position = begin % length; begin < end;) {
      const int64_t steps = std::min({most_steps, length - position, end - begin});
      const void* pointers[kMaxLoopInputs];
      for (int i = 0; i < arity; ++i) {
        const char* source = cursor.address(i) + position * space.operands[i].strides[axis];
        pointers[i] = expanded >> i & 1 ? tiles[i] : source;
        if (expanded >> i & 1 && (source != tile_source[i] || steps > tile_steps[i])) {
          Expand(space, space.operands[i], axis, steps, source, tiles[i]);
          tile_source[i] = source, tile_steps[i] = steps;
        }
      }
      loop(pointers, output.mutable_data<char>() + begin * slab_bytes, steps * slab, scalars);
      begin += steps, position += steps;
      if (position == length) position = 0, cursor.Advance();
    }
  });
}

[[gnu::noinline]] void RunStrided(Loop loop, std::span<const Tensor* const> inputs,
                                  const Tensor& output, int cost) {
  const Space space = Coalesce(inputs, output);
  const bool has_short_rows = space.sizes.size() > 1 && space.sizes[0] < kShortRow;
  (has_short_rows && space.is_plain_data ? RunTiles : RunRows)(loop, space, output, cost);
}

}  // namespace

void RunLoop(Loop loop, std::span<const Tensor* const> inputs, const Tensor& output, int cost) {
  RF_REQUIRE(inputs.size() <= kMaxLoopInputs, "an elementwise loop takes at most ", kMaxLoopInputs,
             " inputs, but has ", inputs.size());
  const int64_t count = output.size();
  if (count == 0) return;
  const void* pointers[kMaxLoopInputs];
  unsigned scalars = 0;
  bool is_one_call = count <= 256 || count <= GrainForCost(cost);
  for (int i = 0; i < inputs.size(); ++i) {
    pointers[i] = inputs[i]->data();
    if (inputs[i]->size() != count) {
      scalars |= 1u << i;
      is_one_call &= inputs[i]->size() == 1;
    }
  }
  if (is_one_call) return loop(pointers, output.mutable_data(), count, scalars);
  RunStrided(loop, inputs, output, cost);
}

}  // namespace rillflow
