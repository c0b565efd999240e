// The stages that draw random numbers, which are TensorFlow's for the same seeds.
#include <deque>
#include <random>

#include "tensorflow/core/data/archive.h"
#include "tensorflow/core/data/stages.h"
#include "tensorflow/core/data/workers.h"
#include "tensorflow/core/kernels/cpu/random/philox.h"

namespace rillflow::data {
namespace {

// A Philox stream, one word at a time.
class Words {
 public:
  Words(int64_t first, int64_t second) : first_(first), second_(second) {}

  uint32_t Next() {
    if (used_ % 4 == 0) Refill();
    return block_[used_++ % 4];
  }
  void Transfer(Archive& archive) {
    archive.Number(first_);
    archive.Number(second_);
    archive.Number(used_, 0, INT64_MAX / 2);
    Refill();
  }

 private:
  void Refill() {
    block_ = Philox{static_cast<uint64_t>(first_), static_cast<uint64_t>(used_ / 4),
                    static_cast<uint64_t>(second_)}
                 .Block();
  }

  int64_t first_, second_;
  int64_t used_ = 0;
  std::array<uint32_t, 4> block_ = {};
};

// Gives each pass over one dataset its stream.
class Passes {
 public:
  explicit Passes(const Seeds& seeds) : words_(seeds.first, seeds.second), varies_(seeds.varies) {
    if (seeds.first != 0 || seeds.second != 0) return;
    std::random_device device;
    const auto draw = [&] { return uint64_t{device()} << 32 | device(); };
    words_ = Words(draw(), draw());
  }

  Words Next() {
    const Lock lock(mutex_);
    if (!varies_) return words_;
    const uint32_t first = words_.Next();
    return Words(first, words_.Next());
  }
  // Later passes are part of an iterator's future.
  void Transfer(Archive& archive) {
    const Lock lock(mutex_);
    words_.Transfer(archive);
  }

 private:
  std::mutex mutex_;
  Words words_;
  const bool varies_;
};

struct Shuffler {
  bool Next(Element& element) {
    while (buffer.size() < size && input.Next(spare)) buffer.push_back(std::move(spare));
    if (buffer.empty()) return false;
    Element& chosen = buffer[words.Next() % buffer.size()];
    // The caller's vector becomes the next one to be filled.
    spare.swap(element);
    spare.clear();
    element.swap(chosen);
    chosen.swap(buffer.front());
    buffer.pop_front();
    return true;
  }
  void Transfer(Archive& archive) {
    passes.Transfer(archive);
    words.Transfer(archive);
    archive.Elements(buffer, input.components());
    input.Transfer(archive);
  }

  Input input;
  int64_t size;
  Passes& passes;
  Words words;
  std::deque<Element> buffer;
  Element spare;
};

struct Drawer {
  bool Next(Element& element) {
    Poll();
    element = {Tensor::Int(words.Next(), DType::kInt64)};
    return true;
  }
  void Transfer(Archive& archive) {
    passes.Transfer(archive);
    words.Transfer(archive);
  }

  Passes& passes;
  Words words;
};

}  // namespace

Stage Shuffle(DatasetRef input, int64_t size, Seeds seeds) {
  RF_REQUIRE(size > 0 || size == kUnknownCount,
             "buffer_size must be greater than zero or UNKNOWN_CARDINALITY, but is ", size);
  if (size == kUnknownCount) size = INT64_MAX;
  return {input->cardinality(),
          [=, passes = std::make_shared<Passes>(seeds)](const Settings& settings) {
            return Box(Shuffler{{input, settings}, size, *passes, passes->Next()});
          }};
}

Stage RandomNumbers(Seeds seeds) {
  return {kInfinite, [passes = std::make_shared<Passes>(seeds)](const Settings&) {
            return Box(Drawer{*passes, passes->Next()});
          }};
}

}  // namespace rillflow::data
