// Stages that look at one element at a time.
#include <cstdio>
#include <unordered_set>

#include "tensorflow/core/data/archive.h"
#include "tensorflow/core/data/lookahead.h"
#include "tensorflow/core/data/stages.h"

namespace rillflow::data {
namespace {

// A consumer takes an out-of-range error for the end, which would silently cut the data short.
void CallWithoutEnding(const ElementFunction& function, const Element& first, const Element& second,
                       Element& results) {
  try {
    function.Call(first, second, results);
  } catch (const Error& error) {
    if (error.code() != Code::kOutOfRange) throw;
    Throw(Code::kInvalidArgument,
          "Function invocation produced OutOfRangeError: ", error.message());
  }
}

// A stage whose only position is its input's. `next(input, element)` may keep scratch space.
template <typename Step>
struct Stateless {
  bool Next(Element& element) { return next(input, element); }
  void Transfer(Archive& archive) { input.Transfer(archive); }

  Input input;
  Step next;
};

template <typename Step>
Stage StatelessStage(int64_t count, DatasetRef input, Step next) {
  return {count,
          [=](const Settings& settings) { return Box(Stateless<Step>{{input, settings}, next}); }};
}

struct Scanner {
  bool Next(Element& element) {
    if (!input.Next(argument)) return false;
    CallWithoutEnding(function, state, argument, element);
    RF_REQUIRE(element.size() >= state.size(), "the function must return the state first");
    std::move(element.begin(), element.begin() + state.size(), state.begin());
    element.erase(element.begin(), element.begin() + state.size());
    return true;
  }
  void Transfer(Archive& archive) {
    Contents types;
    for (const Tensor& tensor : state) types.push_back({tensor.dtype()});
    archive.Tensors(state, types);
    input.Transfer(archive);
  }

  Input input;
  const ElementFunction& function;
  Element state, argument;
};

struct Deduplicator {
  bool Next(Element& element) {
    while (input.Next(element)) {
      CheckElement(element, input.components(), "an element");
      const Tensor& tensor = element[0];
      Archive key;
      for (int64_t size : tensor.shape().dims()) key.Number(size);
      if (tensor.dtype() != DType::kString) {
        key.written().append(tensor.data<char>(), tensor.bytes());
      } else {
        for (int64_t i = 0; i < tensor.size(); ++i) key.Text(tensor.mutable_data<std::string>()[i]);
      }
      if (seen.insert(std::move(key.written())).second) return true;
    }
    return false;
  }
  void Transfer(Archive& archive) {
    std::vector<std::string> keys(seen.begin(), seen.end());
    keys.resize(archive.Size(keys.size()));
    for (std::string& key : keys) archive.Text(key);
    seen.insert(keys.begin(), keys.end());
    input.Transfer(archive);
  }

  Input input;
  std::unordered_set<std::string> seen;
};

Stage ParallelMap(DatasetRef input, ElementFunction function, Parallelism parallelism) {
  RF_REQUIRE(parallelism.calls > 0 || parallelism.calls == kAutotune,
             "num_parallel_calls must be greater than zero, but is ", parallelism.calls);
  return {input->cardinality(), [=, traits = function.traits()](const Settings& settings) {
            Lookahead plan{
                .transform =
                    [function](const Element& argument, Element& result) {
                      CallWithoutEnding(function, argument, {}, result);
                    },
                .result_types = function.ResultTypes(),
                .threads = ThreadsFor(parallelism.calls, traits, settings),
                .keeps_order = parallelism.keeps_order.value_or(settings.is_deterministic),
                .starts_at_once = (traits & kDoesIo) != 0};
            // Seeded random ops give each element the same numbers only if they run in order.
            if (plan.keeps_order && traits & kDrawsSeeded) plan.threads = 1;
            plan.most_elements = (traits & kStateful ? 1 : 2) * plan.threads;
            return RunAhead({input, settings}, std::move(plan));
          }};
}

}  // namespace

Stage Map(DatasetRef input, ElementFunction function, bool keeps_count,
          std::optional<Parallelism> parallelism) {
  if (parallelism && keeps_count) return ParallelMap(input, function, *parallelism);
  return StatelessStage(keeps_count ? input->cardinality() : kUnknownCount, input,
                        [=, argument = Element()](Input& input, Element& element) mutable {
                          if (!input.Next(argument)) return false;
                          if (keeps_count) {
                            CallWithoutEnding(function, argument, {}, element);
                            return true;
                          }
                          try {
                            function.Call(argument, element);
                          } catch (const Error& error) {
                            if (error.code() == Code::kOutOfRange) return false;
                            throw;
                          }
                          return true;
                        });
}

Stage Filter(DatasetRef input, ElementFunction predicate) {
  return StatelessStage(kUnknownCount, input, [=](Input& input, Element& element) {
    while (input.Next(element)) {
      if (predicate.Test(element)) return true;
    }
    return false;
  });
}

Stage TakeWhile(DatasetRef input, ElementFunction predicate) {
  return StatelessStage(kUnknownCount, input, [=](Input& input, Element& element) {
    return input.Next(element) && predicate.Test(element);
  });
}

Stage Scan(DatasetRef input, Element state, ElementFunction function) {
  return {input->cardinality(), [=](const Settings& settings) {
            return Box(Scanner{{input, settings}, function, state});
          }};
}

Stage Unique(DatasetRef input) {
  const Contents& components = input->components();
  RF_REQUIRE(components.size() == 1 && (kIndices | DType::kString).contains(components[0].dtype),
             "elements must be one int32, int64 or string tensor, but are ", StrJoin(components));
  return {kUnknownCount,
          [=](const Settings& settings) { return Box(Deduplicator{{input, settings}}); }};
}

Stage IgnoreErrors(DatasetRef input, bool logs) {
  return StatelessStage(kUnknownCount, input, [=](Input& input, Element& element) {
    while (true) {
      try {
        return input.Next(element);
      } catch (const Error& error) {
        if (logs) std::fprintf(stderr, "ignore_errors skipped an element: %s\n", error.what());
      }
    }
  });
}

Stage Prefetch(DatasetRef input, int64_t size) {
  RF_REQUIRE(size >= 0 || size == kAutotune, "buffer_size must not be negative, but is ", size);
  if (size == 0) return Unchanged(input);
  return {input->cardinality(), [=](const Settings& settings) {
            Lookahead plan = AutomaticBuffer(*input, settings, 64 << 20);
            if (size != kAutotune) plan.most_elements = size, plan.most_bytes = INT64_MAX;
            return RunAhead({input, settings}, std::move(plan));
          }};
}

}  // namespace rillflow::data
