// Reductions along one axis. The order of the arithmetic depends on the shape alone.
#pragma once

#include "tensorflow/core/kernels/cuda/elements.h"

namespace rillflow::cuda {

// A reducer's State holds a partial result. Start gives one that changes nothing when it meets
// `first`, or whatever holds that.
template <typename T, bool kMultiplies>
struct Arithmetic {
  using State = Either<kIsFloating<T>, Widened<T>, uint64_t>;
  static State Of(auto element, int64_t) { return State(Widen(element)); }
  static State Start(State) { return kMultiplies; }
  static State Combine(State a, State b) { return kMultiplies ? a * b : a + b; }

  template <typename Result>
  static Result Finish(State state, int64_t divisor) {
    if constexpr (!kIsFloating<T>) {
      if (T(-1) < T(1)) return Result(int64_t(state) / divisor);
    }
    return Convert<Result>(state / State(divisor));
  }
};
template <typename T>
using Summing = Arithmetic<T, false>;
template <typename T>
using Multiplying = Arithmetic<T, true>;

template <bool kLargest, typename T>
bool Beats(T a, T b) {
  return (kLargest ? a > b : a < b) || (a != a && b == b);
}

template <typename T, bool kLargest>
struct Extreme {
  using State = Widened<T>;
  static State Of(auto element, int64_t) { return Widen(element); }
  static State Start(State first) { return first; }
  static State Combine(State a, State b) { return Beats<kLargest>(b, a) ? b : a; }

  template <typename Result>
  static Result Finish(State state, int64_t) {
    return Convert<Result>(state);
  }
};

// Finds the first of the largest or smallest elements.
template <typename T, bool kLargest>
struct Position {
  struct alignas(16) State {
    Widened<T> value;
    int64_t index;
  };
  static State Of(T element, int64_t index) { return {Widen(element), index}; }
  static State Of(State state, int64_t) { return state; }
  static State Start(State first) { return first; }

  static State Combine(State a, State b) {
    if (Beats<kLargest>(a.value, b.value)) return a;
    return Beats<kLargest>(b.value, a.value) || b.index < a.index ? b : a;
  }

  template <typename Result>
  static Result Finish(State state, int64_t) {
    return Result(state.index);
  }
};

// `Input` or `Result` is void where partial results pass between two launches.
template <class Reducer, typename Input, typename Result>
void Reduce(const ReduceArguments& a) {
  using State = typename Reducer::State;
  const auto combine = [](State x, State y) { return Reducer::Combine(x, y); };
  // Neighbouring threads read neighbouring elements.
  const int slots = kThreads / a.lanes, stride = a.inner == 1 ? 1 : slots;
  const int lane = threadIdx.x / stride % a.lanes;
  const int slot = a.inner == 1 ? threadIdx.x / a.lanes : threadIdx.x % slots;
  const int64_t results = a.outer * a.inner, tiles = (results + slots - 1) / slots;
  const int64_t share = (a.length + a.splits - 1) / a.splits;
  for (int64_t item = blockIdx.x; item < tiles * a.splits; item += gridDim.x) {
    const int64_t split = item / tiles, result = item % tiles * slots + slot;
    State state{};
    if (result < results) {
      const auto* line = static_cast<const Either<kIsSame<Input, void>, State, Input>*>(a.input) +
                         result / a.inner * a.length * a.inner + result % a.inner;
      const auto at = [&](int64_t i) { return Reducer::Of(line[i * a.inner], i); };
      const int64_t begin = split * share,
                    end = begin + share < a.length ? begin + share : a.length;
      state = Reducer::Start(at(begin));
      int64_t i = begin + lane;
      for (; i + 3 * a.lanes < end; i += 4 * a.lanes) {
        state = combine(state, combine(combine(at(i), at(i + a.lanes)),
                                       combine(at(i + 2 * a.lanes), at(i + 3 * a.lanes))));
      }
      for (; i < end; i += a.lanes) state = combine(state, at(i));
    }
    state = CombineLanes(state, lane, a.lanes, stride, combine);
    if (result >= results || lane != 0) continue;
    if constexpr (kIsSame<Result, void>) {
      static_cast<State*>(a.output)[split * results + result] = state;
    } else {
      static_cast<Result*>(a.output)[result] = Reducer::template Finish<Result>(state, a.divisor);
    }
  }
}

}  // namespace rillflow::cuda
