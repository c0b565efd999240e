// Stages that choose, repeat and join elements by their positions alone.
#include <algorithm>

#include "tensorflow/core/data/archive.h"
#include "tensorflow/core/data/stages.h"

namespace rillflow::data {
namespace {

// Drops `due` elements, and then `gap` after each that it yields, until `left` reaches zero.
struct Strider {
  bool Next(Element& element) {
    if (left == 0 || (due > 0 && !input.Skip(due))) return false;
    if (!input.Next(element)) return false;
    due = gap;
    left -= left > 0;
    return true;
  }
  void Transfer(Archive& archive) {
    archive.Number(due);
    archive.Number(left);
    input.Transfer(archive);
  }

  Input input;
  int64_t due, gap, left;
};

Stage Strided(int64_t count, DatasetRef input, int64_t first, int64_t gap, int64_t most) {
  return {count, [=](const Settings& settings) {
            return Box(Strider{{input, settings}, first, gap, most});
          }};
}

struct Repeater {
  bool Next(Element& element) {
    while (left != 0) {
      // A pass that only fails is not empty.
      const bool is_fresh = !std::exchange(has_yielded, true);
      if (input.Next(element)) return true;
      if (left < 0 ? is_fresh : --left == 0) break;
      input.Restart();
      has_yielded = false;
    }
    return false;
  }
  void Transfer(Archive& archive) {
    archive.Number(left);
    has_yielded = archive.Flag(has_yielded);
    input.Transfer(archive);
  }

  Input input;
  int64_t left;
  bool has_yielded = false;
};

struct Chain {
  bool Next(Element& element) { return first.Next(element) || second.Next(element); }
  void Transfer(Archive& archive) {
    first.Transfer(archive);
    second.Transfer(archive);
  }

  Input first, second;
};

struct Zipper {
  // Every input advances even if one fails, so that they stay in step.
  bool Next(Element& element) {
    element.clear();
    std::exception_ptr failure;
    for (Input& input : inputs) {
      try {
        if (!input.Next(part)) return false;
        for (Tensor& tensor : part) element.push_back(std::move(tensor));
      } catch (const Error&) {
        if (!failure) failure = std::current_exception();
      }
    }
    if (failure) std::rethrow_exception(failure);
    return true;
  }
  void Transfer(Archive& archive) {
    for (Input& input : inputs) input.Transfer(archive);
  }

  std::vector<Input> inputs;
  Element part;
};

struct Counter {
  bool Next(Element& element) {
    if (!input.is_open()) return false;
    const bool found = input.Next(element);
    seen += found;
    if (found ? expected == kInfinite || seen <= expected : seen == expected) return found;
    input.Close();
    Throw(Code::kFailedPrecondition, "Input dataset was expected to contain ",
          expected == kInfinite ? "an infinite number of" : StrCat(expected),
          " elements but contained ", found ? "at least " : "only ", seen, " elements.");
  }
  void Transfer(Archive& archive) {
    archive.Number(seen, 0, INT64_MAX - 1);
    input.Transfer(archive);
  }

  Input input;
  int64_t expected;
  int64_t seen = 0;
};

}  // namespace

Stage Unchanged(DatasetRef input) {
  return {input->cardinality(), [=](const Settings& settings) { return input->Start(settings); }};
}

Stage Take(DatasetRef input, int64_t count) {
  int64_t n = input->cardinality();
  if (count >= 0 && n != kUnknownCount) n = n == kInfinite ? count : std::min(n, count);
  return Strided(n, input, 0, 0, count);
}

Stage Skip(DatasetRef input, int64_t count) {
  int64_t n = input->cardinality();
  if (count < 0) return Strided(n == kUnknownCount ? n : 0, input, 0, 0, 0);
  return Strided(n < 0 ? n : std::max<int64_t>(n - count, 0), input, count, 0, -1);
}

Stage Shard(DatasetRef input, int64_t shards, int64_t index) {
  RF_REQUIRE(shards > 0, "num_shards must be greater than zero, but is ", shards);
  RF_REQUIRE(index >= 0 && index < shards, "index must be from 0 to ", shards - 1, ", but is ",
             index);
  const int64_t n = input->cardinality();
  return Strided(n < 0 ? n : n / shards + (index < n % shards), input, index, shards - 1, -1);
}

Stage Repeat(DatasetRef input, int64_t count) {
  int64_t n = input->cardinality();
  if (count == 0 || n == 0) {
    n = 0;
  } else if (count < 0) {
    n = kInfinite;
  } else if (n > 0 && __builtin_mul_overflow(n, count, &n)) {
    n = kUnknownCount;
  }
  if (input->cardinality() == 0) count = 0;
  return {n, [=](const Settings& settings) { return Box(Repeater{{input, settings}, count}); }};
}

Stage Concatenation(DatasetRef first, DatasetRef second) {
  const int64_t a = first->cardinality(), b = second->cardinality();
  int64_t n = a == kInfinite || b == kInfinite ? kInfinite : kUnknownCount;
  if (a >= 0 && b >= 0 && a <= INT64_MAX - b) n = a + b;
  return {n, [=](const Settings& settings) {
            return Box(Chain{{first, settings}, {second, settings}});
          }};
}

Stage Zip(std::vector<DatasetRef> inputs) {
  RF_REQUIRE(!inputs.empty(), "it needs at least one dataset");
  int64_t n = kInfinite;
  for (const DatasetRef& input : inputs) {
    const int64_t own = input->cardinality();
    if (own != kInfinite) n = n == kInfinite ? own : std::min(n, own);
  }
  return {n, [=](const Settings& settings) {
            Zipper zipper;
            for (const DatasetRef& input : inputs) zipper.inputs.emplace_back(input, settings);
            return Box(std::move(zipper));
          }};
}

Stage AssertCardinality(DatasetRef input, int64_t expected) {
  RF_REQUIRE(expected >= kInfinite, "the cardinality must be a count or infinite, but is ",
             expected);
  return {expected,
          [=](const Settings& settings) { return Box(Counter{{input, settings}, expected}); }};
}

}  // namespace rillflow::data
