#include "tensorflow/core/kernels/cpu/movement/positions.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <memory>
#include <numeric>
#include <string_view>

#include "tensorflow/core/framework/element_types.h"
#include "tensorflow/core/platform/allocator.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow {
namespace {

constexpr int64_t kBlock = 1 << 14;

// Lists the offsets of a block's nonzero elements, without a branch on the data.
int64_t ListNonzero(const Tensor& input, int64_t block, uint16_t* offsets) {
  const int64_t size = std::min(kBlock, input.size() - block * kBlock);
  return VisitDType<kPlainData>(input.dtype(), [&]<typename T>() {
    const T* elements = input.data<T>() + block * kBlock;
    int64_t found = 0;
    for (int64_t i = 0; i < size; ++i) {
      offsets[found] = i;
      found += ConvertElement<bool>(elements[i]);
    }
    return found;
  });
}

// Numbers that are equal exactly when their elements are.
void MakeKeys(const Tensor& input, uint64_t* keys) {
  VisitDType<kReal | DType::kBool>(input.dtype(), [&]<typename T>() {
    const T* elements = input.data<T>();
    for (int64_t i = 0; i < input.size(); ++i) {
      if constexpr (std::is_integral_v<T>) {
        keys[i] = elements[i];
      } else {
        // Adding zero turns -0 into 0, and each NaN gets a payload of its own.
        const double number = ConvertElement<double>(elements[i]) + 0.0;
        keys[i] = number == number ? std::bit_cast<uint64_t>(number) : 0x7ff8ull << 48 | i;
      }
    }
  });
}

// An open-addressing table from keys to the numbers of their groups.
class GroupTable {
 public:
  // The number of the group with this key for which same(number) holds, else the next new one.
  template <typename Same>
  int64_t Find(uint64_t key, Same same) {
    // A small table can afford to be sparse, which spares mispredicted collisions.
    if ((size_ < kLargeTable ? 4 : 2) * count_ > size_) Grow();
    Slot& slot = Probe(key, same);
    if (slot.number < 0) slot = {key, count_++};
    return slot.number;
  }

  void Prefetch(uint64_t key) const {
    if (size_ >= kLargeTable) __builtin_prefetch(slots_->data() + Home(key));
  }

 private:
  static constexpr int64_t kLargeTable = 1 << 15;

  struct Slot {
    uint64_t key = 0;
    int64_t number = -1;
  };

  static std::unique_ptr<Scratch<Slot>> EmptySlots(int64_t size) {
    auto slots = std::make_unique<Scratch<Slot>>(size);
    std::fill_n(slots->data(), size, Slot{});
    return slots;
  }

  uint64_t Home(uint64_t key) const {
    constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    return (key ^ key >> 32) * kGoldenRatio >> std::countl_zero<uint64_t>(size_ - 1);
  }

  template <typename Same>
  Slot& Probe(uint64_t key, Same same) {
    for (uint64_t i = Home(key);; ++i) {
      Slot& slot = (*slots_)[i & (size_ - 1)];
      if (slot.number < 0 || (slot.key == key && same(slot.number))) return slot;
    }
  }

  void Grow() {
    const auto old = std::exchange(slots_, EmptySlots(2 * size_));
    for (const Slot& slot : std::span(old->data(), std::exchange(size_, 2 * size_))) {
      if (slot.number >= 0) Probe(slot.key, [](int64_t) { return false; }) = slot;
    }
  }

  int64_t size_ = 64;
  std::unique_ptr<Scratch<Slot>> slots_ = EmptySlots(size_);
  int64_t count_ = 0;
};

}  // namespace

Tensor NonzeroCoordinates(const Tensor& input) {
  const int64_t blocks = (input.size() + kBlock - 1) / kBlock;
  const Scratch<uint16_t> offsets(input.size());
  std::vector<int64_t> starts(blocks + 1);
  ParallelFor(blocks, 1, [&](int64_t begin, int64_t end) {
    for (int64_t block = begin; block < end; ++block) {
      starts[block + 1] = ListNonzero(input, block, &offsets[block * kBlock]);
    }
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());

  const int rank = input.rank();
  Tensor output(DType::kInt64, {starts.back(), rank});
  if (output.size() == 0) return output;
  ParallelFor(blocks, 1, [&](int64_t begin, int64_t end) {
    const Dims dims = input.shape().dims();
    const int64_t width = dims.back();
    Dims row_coordinates(rank - 1);
    int64_t row_start = -width;
    int64_t* next = output.mutable_data<int64_t>() + starts[begin] * rank;
    for (int64_t block = begin; block < end; ++block) {
      for (int64_t i = 0, found = starts[block + 1] - starts[block]; i < found; ++i) {
        const int64_t position = block * kBlock + offsets[block * kBlock + i];
        if (position - row_start >= width) {
          int64_t rest = position / width;
          row_start = rest * width;
          for (int axis = rank - 2; axis >= 0; rest /= dims[axis--]) {
            row_coordinates[axis] = rest % dims[axis];
          }
        }
        for (int64_t coordinate : row_coordinates) *next++ = coordinate;
        *next++ = position - row_start;
      }
    }
  });
  return output;
}

ElementGroups GroupEqualElements(const Tensor& input, DType number_dtype) {
  const Scratch<uint64_t> keys(input.size());
  const std::string* texts = input.dtype() == DType::kString ? input.data<std::string>() : nullptr;
  if (texts) {
    std::transform(texts, texts + input.size(), keys.data(), std::hash<std::string_view>());
  } else {
    MakeKeys(input, keys.data());
  }

  const Tensor numbers(number_dtype, input.shape());
  std::vector<int64_t> firsts;
  VisitDType<kIndices>(number_dtype, [&]<typename Number>() {
    RF_REQUIRE(input.size() <= std::numeric_limits<Number>::max(), input.size(),
               " elements cannot be numbered in ", number_dtype, "; use int64");
    GroupTable table;
    for (int64_t i = 0; i < input.size(); ++i) {
      table.Prefetch(keys[std::min(i + 16, input.size() - 1)]);
      const int64_t number = table.Find(
          keys[i], [&](int64_t group) { return !texts || texts[firsts[group]] == texts[i]; });
      if (number == std::ssize(firsts)) firsts.push_back(i);
      numbers.mutable_data<Number>()[i] = number;
    }
  });
  return {numbers, Tensor::Ints(firsts, DType::kInt64)};
}

std::vector<int64_t> CountOccurrences(const Tensor& numbers, int64_t limit) {
  std::vector<int64_t> counts(limit);
  VisitDType<kIndices>(numbers.dtype(), [&]<typename Number>() {
    for (int64_t i = 0; i < numbers.size(); ++i) ++counts[numbers.data<Number>()[i]];
  });
  return counts;
}

}  // namespace rillflow
