// Stages that take turns among several datasets.
#include <algorithm>

#include "tensorflow/core/data/archive.h"
#include "tensorflow/core/data/lookahead.h"
#include "tensorflow/core/data/stages.h"
#include "tensorflow/core/data/workers.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow::data {
namespace {

// Only this many of a cycle's datasets get a thread.
constexpr int kMostThreadedPlaces = 64;

// Limits how many of the datasets work at once.
struct Gate {
  std::mutex mutex;
  std::condition_variable opened;
  int free_places = 0;
};

struct Gated {
  bool Next(Element& element) {
    struct Turn {
      explicit Turn(Gate& gate) : gate(gate) {
        Lock lock(gate.mutex);
        while (gate.free_places == 0) Await(gate.opened, lock);
        --gate.free_places;
      }
      ~Turn() {
        const Lock lock(gate.mutex);
        ++gate.free_places;
        gate.opened.notify_one();
      }
      Gate& gate;
    } turn(*gate);
    return input.Next(element);
  }
  void Transfer(Archive& archive) { input.Transfer(archive); }

  Input input;
  std::shared_ptr<Gate> gate;
};

struct Interleaving {
  ElementFunction function;
  int64_t cycle_length, block_length;
  std::optional<Parallelism> parallelism;
  int64_t buffer_size;
};

class Interleaver final : public Iterator {
 public:
  Interleaver(DatasetRef input, const Interleaving& plan, const Settings& settings)
      : input_(std::move(input), settings), plan_(plan), settings_(settings) {
    if (!plan.parallelism) return;
    keeps_order_ = plan.parallelism->keeps_order.value_or(settings.is_deterministic);
    const uint32_t traits = plan.function.traits();
    is_parallel_ = !(keeps_order_ && traits & kDrawsSeeded);
    gate_ = std::make_shared<Gate>();
    gate_->free_places = ThreadsFor(plan.parallelism->calls, traits, settings);
    if (gate_->free_places >= plan.cycle_length) gate_ = nullptr;
  }

  bool Next(Element& element) override {
    // Datasets are opened in the order in which their places will be reached, so opening them
    // early changes no result.
    while (is_parallel_ && input_.is_open() && places_.size() < plan_.cycle_length) {
      if (!FillEarly(AddPlace())) break;
    }
    while (input_.is_open() || filled_ > 0) {
      if (turn_ == places_.size()) AddPlace();
      if (!keeps_order_) SeekReadyPlace();
      Place& place = places_[turn_];
      if (place.error) {
        --filled_;
        std::rethrow_exception(std::exchange(place.error, nullptr));
      }
      if (!place.inner.is_open() && !Fill(turn_)) {
        Advance();
        continue;
      }
      if (place.inner.Next(element)) {
        if (++taken_ == plan_.block_length) Advance();
        return true;
      }
      --filled_;
      if (is_parallel_) FillEarly(turn_);
      Advance();
    }
    return false;
  }

  void Transfer(Archive& archive) override {
    input_.Transfer(archive);
    places_.resize(archive.Size(places_.size()));
    archive.Number(turn_, 0, std::min<int64_t>(places_.size(), plan_.cycle_length - 1));
    archive.Number(taken_, 0, plan_.block_length - 1);
    filled_ = 0;
    for (int64_t i = 0; Place& place : places_) {
      archive.Failure(place.error);
      if (archive.Flag(place.inner.is_open())) {
        archive.Tensors(place.argument, input_.components());
        if (archive.is_reading()) Open(i);
        place.inner.Transfer(archive);
      }
      filled_ += place.error || place.inner.is_open();
      ++i;
    }
  }

 private:
  struct Place {
    // What the dataset was made from, which is how it is made again after a restore.
    Element argument;
    Input inner;
    std::exception_ptr error;
  };

  int64_t AddPlace() {
    places_.emplace_back();
    return places_.size() - 1;
  }

  void Advance() {
    taken_ = 0;
    ++turn_;
    if (turn_ >= plan_.cycle_length || (turn_ >= places_.size() && !input_.is_open())) turn_ = 0;
  }

  void Open(int64_t index) {
    Place& place = places_[index];
    place.inner = Input(plan_.function.MakeDataset(place.argument), settings_);
    if (!is_parallel_ || index >= kMostThreadedPlaces) return;
    Lookahead ahead = AutomaticBuffer(*place.inner.dataset(), settings_, 4 << 20);
    if (plan_.buffer_size != kAutotune) ahead.most_elements = plan_.buffer_size;
    if (gate_) place.inner.Wrap([&](Input inner) { return Box(Gated{std::move(inner), gate_}); });
    place.inner.Wrap([&](Input inner) { return RunAhead(std::move(inner), ahead); });
  }

  bool Fill(int64_t index) {
    if (!input_.Next(places_[index].argument)) return false;
    Open(index);
    ++filled_;
    // Asking starts its thread.
    if (is_parallel_) places_[index].inner.IsReady();
    return true;
  }

  bool FillEarly(int64_t index) {
    try {
      return Fill(index);
    } catch (const Error&) {
      places_[index].error = std::current_exception();
      ++filled_;
      return true;
    }
  }

  void SeekReadyPlace() {
    for (int64_t pause = 20; filled_ > 0; pause = std::min<int64_t>(2 * pause, 1000)) {
      for (int64_t step = 0; step < places_.size(); ++step) {
        const int64_t index = (turn_ + step) % places_.size();
        const Place& place = places_[index];
        if (!place.error && !(place.inner.is_open() ? place.inner.IsReady() : input_.is_open()))
          continue;
        if (step > 0) turn_ = index, taken_ = 0;
        return;
      }
      Gate never;
      Lock lock(never.mutex);
      Await(never.opened, lock, pause);
    }
  }

  Input input_;
  const Interleaving& plan_;
  const Settings settings_;
  bool is_parallel_ = false;
  bool keeps_order_ = true;
  std::shared_ptr<Gate> gate_;
  std::vector<Place> places_;
  int64_t filled_ = 0;
  int64_t turn_ = 0;
  int64_t taken_ = 0;
};

struct Chooser {
  bool Next(Element& element) {
    while (std::ranges::any_of(inputs, &Input::is_open) && selector.Next(element)) {
      CheckElement(element, selector.components(), "the choice");
      const int64_t index = element[0].IntAt(0);
      RF_REQUIRE(index >= 0 && index < inputs.size(), "the choice ", index, " is not one of the ",
                 inputs.size(), " datasets");
      if (inputs[index].Next(element)) return true;
      if (stops_on_empty) break;
    }
    return false;
  }
  void Transfer(Archive& archive) {
    selector.Transfer(archive);
    for (Input& input : inputs) input.Transfer(archive);
  }

  Input selector;
  bool stops_on_empty;
  std::vector<Input> inputs;
};

}  // namespace

Stage Interleave(DatasetRef input, ElementFunction function, int64_t cycle_length,
                 int64_t block_length, std::optional<Parallelism> parallelism,
                 int64_t buffer_size) {
  const int64_t calls = parallelism ? parallelism->calls : kAutotune;
  RF_REQUIRE(calls > 0 || calls == kAutotune,
             "num_parallel_calls must be greater than zero, but is ", calls);
  if (cycle_length == kAutotune) {
    cycle_length = !parallelism ? NumThreads()
                   : calls > 0  ? std::min<int64_t>(calls, NumThreads())
                                : CeilingOfRatio(NumThreads(), 2);
  } else {
    RF_REQUIRE(cycle_length > 0, "cycle_length must be greater than zero, but is ", cycle_length);
    RF_REQUIRE(calls <= cycle_length,
               "num_parallel_calls must be at most cycle_length, but they are ", calls, " and ",
               cycle_length);
  }
  RF_REQUIRE(block_length > 0, "block_length must be greater than zero, but is ", block_length);
  RF_REQUIRE(buffer_size > 0 || buffer_size == kAutotune,
             "buffer_output_elements must be greater than zero, but is ", buffer_size);
  const Interleaving plan{function, cycle_length, block_length, parallelism, buffer_size};
  return {kUnknownCount, [=](const Settings& settings) {
            return std::make_unique<Interleaver>(input, plan, settings);
          }};
}

Stage Choose(DatasetRef selector, std::vector<DatasetRef> inputs, bool stops_on_empty) {
  const Contents& choice = selector->components();
  RF_REQUIRE(choice.size() == 1 && choice[0] == TensorType(DType::kInt64, Shape()),
             "the choices must be int64 scalars, but are ", StrJoin(choice));
  const int64_t endless = std::ranges::count(
      inputs, kInfinite, [](const DatasetRef& input) { return input->cardinality(); });
  int64_t count = endless == inputs.size() ? selector->cardinality() : kUnknownCount;
  if (endless > 0 && !stops_on_empty && selector->cardinality() == kInfinite) count = kInfinite;
  return {count, [=](const Settings& settings) {
            Chooser chooser{{selector, settings}, stops_on_empty};
            for (const DatasetRef& input : inputs) chooser.inputs.emplace_back(input, settings);
            return Box(std::move(chooser));
          }};
}

}  // namespace rillflow::data
