#include "tensorflow/core/ops/functional/taped_function.h"

#include <algorithm>

#include "tensorflow/core/ops/functional/faithful_replay.h"

namespace rillflow {
namespace {

// A tape that notes what the gradients of its ops may read.
class NotingTape : public Tape {
 public:
  NotingTape() : Tape(/*is_persistent=*/true) {}

  void Record(const OpDef& op, const Attrs& attrs, ValueSpan inputs, ValueSpan outputs) override {
    Tape::Record(op, attrs, inputs, outputs);
    if (std::ranges::none_of(outputs, [&](const Value& value) { return IsWatching(value); }))
      return;
    if (attrs.Find(kGradientAttr)) nodes_in_closures = outputs[0].output().node->index + 1;
    Note(inputs, op.saved.inputs, /*may_need_zeros=*/false);
    Note(outputs, op.saved.outputs, /*may_need_zeros=*/outputs.size() > 1);
  }

  // The zeros for a list, like the shape of a variable, can be had only from the object itself.
  void Note(ValueSpan noted, uint32_t saved, bool may_need_zeros) {
    for (int i = 0; const Value& value : noted) {
      const bool is_read = saved & Saved::Bit(i++) || value.dtype() == DType::kResource ||
                           (may_need_zeros && value.dtype() == DType::kVariant);
      (is_read ? values : shapes).push_back(value);
    }
  }

  std::vector<Value> values, shapes;
  // A custom gradient may read any of the nodes before its own.
  int nodes_in_closures = 0;
};

struct TapedFunctions : RefCounted {
  std::mutex mutex;
  std::map<Mask, Ref<TapedFunction>> by_watched;
};

// Tracing may run Python, so it happens outside the lock.
template <typename T, typename Make, typename Predicate>
Ref<T> Cached(std::mutex& mutex, std::map<Mask, Ref<T>>& cache, const Mask& key, Make make,
              Predicate may_keep) {
  std::unique_lock lock(mutex);
  if (const auto found = cache.find(key); found != cache.end()) return found->second;
  lock.unlock();
  Ref<T> made = make();
  if (!may_keep(*made)) return made;
  const std::lock_guard again(mutex);
  cache.emplace(key, made);
  return made;
}

void Become(Node& node, std::string_view op, Attrs attrs) {
  node.op = &GetOp(op);
  node.attrs = std::move(attrs);
}

Value ZeroGradient(const Value& value) {
  if (kObjects.contains(value.dtype())) return ZerosLike(value);
  return Zeros(value.dtype(), ShapeOf(value, DType::kInt64));
}

}  // namespace

std::vector<Gradient> Pullback::Call(ValueSpan seeds, FunctionRef<Value(int)> read) const {
  Values inputs;
  for (const Value& seed : seeds) {
    if (seed) inputs.push_back(seed);
  }
  for (int slot : reads) inputs.push_back(read(slot));
  inputs.append(externals);
  const bool does_nothing = function->outputs().empty() && !function->is_stateful();
  return AssembleGradients(results, does_nothing ? Values() : CallFunction(function, inputs));
}

Ref<TapedFunction> TapedFunction::Of(const Function& function, const Mask& watched) {
  TapedFunctions& cache = function.attachment<TapedFunctions>();
  return Cached(
      cache.mutex, cache.by_watched, watched,
      [&] { return MakeRef<TapedFunction>(function, watched); },
      [](const TapedFunction&) { return true; });
}

TapedFunction::TapedFunction(const Function& function, const Mask& watched)
    : num_inputs_(function.inputs().size()) {
  const auto graph = MakeRef<Graph>(function.name());
  const auto tracer = MakeRef<Tracer>(graph);
  const TraceScope scope(tracer);
  const ScopedAssignment<Device*> anywhere(ThreadState::Get().device, nullptr);
  const auto tape = MakeRef<NotingTape>();
  tape_ = tape;
  for (int i = 0; Output input : function.inputs()) {
    slots_.push_back(tracer->AddInput(input.info(), input.node->name));
    if (!watched[i++]) continue;
    tape->Watch(slots_.back());
    tape->Note({slots_.back()}, 0, /*may_need_zeros=*/true);
  }
  {
    const RecorderScope recording({tape_});
    for (const Value& output : ReplayFaithfully(function, tracer->inputs())) {
      slots_.push_back(output);
    }
  }
  first_intermediate_ = slots_.size();
  for (int slot = 0; slot < slots_.size(); ++slot) value_slots_.emplace(slots_[slot].id(), slot);
  for (int i = 0; i < tape->nodes_in_closures; ++i) {
    Node& node = graph->node(i);
    for (int k = 0; k < node.outputs.size(); ++k) KeepValue(Value(graph, {&node, k}));
  }
  for (const Value& value : std::exchange(tape->values, {})) KeepValue(value);
  // The inputs and outputs that nothing reads stay out of reach, since a loop does not store them.
  std::ranges::sort(kept_);
  kept_.erase(std::unique(kept_.begin(), kept_.end()), kept_.end());
  std::erase_if(value_slots_, [&](const auto& entry) {
    return !std::ranges::binary_search(kept_, entry.second);
  });
  for (const Value& value : std::exchange(tape->shapes, {})) KeepShape(value);
  forward_ = tracer->Finish(StrCat(function.name(), "_forward"),
                            std::span<const Value>(slots_).subspan(num_inputs_));
}

void TapedFunction::KeepValue(const Value& value) {
  if (value.constant()) return;
  const auto [entry, is_new] = value_slots_.emplace(value.id(), slots_.size());
  if (is_new) slots_.push_back(value);
  kept_.push_back(entry->second);
}

void TapedFunction::KeepShape(const Value& value) {
  if (value.shape().is_fully_defined() || value_slots_.contains(value.id()) ||
      !shape_slots_.emplace(value.id(), slots_.size()).second) {
    return;
  }
  kept_.push_back(slots_.size());
  slots_.push_back(ShapeOf(value, DType::kInt64));
}

// A handle is only ever kept for its variable's shape.
bool TapedFunction::Accepts(int slot) const {
  const bool is_output = slot >= num_inputs_ && slot < first_intermediate_;
  return tape_->IsWatching(slots_[slot]) && (is_output || info(slot).dtype != DType::kResource);
}

Ref<Pullback> TapedFunction::PullbackFor(const Mask& needed, const Mask& seeded,
                                         const Mask& never_absent) const {
  Mask key = needed;
  for (const Mask* mask : {&seeded, &never_absent})
    key.insert(key.end(), mask->begin(), mask->end());
  // A symbolic external belongs to a graph that may hold this function.
  return Cached(
      mutex_, pullbacks_, key, [&] { return TracePullback(needed, seeded, never_absent); },
      [](const Pullback& made) {
        return std::ranges::none_of(made.externals, &Value::is_symbolic);
      });
}

Ref<Pullback> TapedFunction::TracePullback(const Mask& needed, const Mask& seeded,
                                           const Mask& never_absent) const {
  const Ref<Graph>& home = forward_->graph();
  const auto tracer =
      MakeRef<Tracer>(MakeRef<Graph>(StrCat(home->name(), "_backward")),
                      MakeRef<Tracer>(home, Ref<Tracer>::Share(ThreadState::Get().tracer)));
  const TraceScope scope(tracer);
  const ScopedAssignment<Device*> anywhere(ThreadState::Get().device, nullptr);
  Values targets, sources;
  std::vector<Gradient> seeds, gradients(num_inputs_);
  for (int slot = 0; slot < slots_.size(); ++slot) {
    if (slot < num_inputs_ && needed[slot]) sources.push_back(slots_[slot]);
    if (!seeded[slot]) continue;
    targets.push_back(slots_[slot]);
    seeds.push_back(tracer->AddInput(GradientInfo(info(slot)), "upstream"));
  }
  const std::vector<Gradient> found = tape_->Differentiate(targets, seeds, sources);
  for (int i = 0, next = 0; i < num_inputs_; ++i) {
    if (needed[i]) gradients[i] = found[next++];
    if (!gradients[i] && i < never_absent.size() && never_absent[i]) {
      gradients[i] = ZeroGradient(slots_[i]);
    }
  }
  const auto pullback = MakeRef<Pullback>();
  Values parts;
  pullback->results = FlattenGradients(gradients, parts);
  std::vector<Output> outputs;
  for (const Value& part : parts) outputs.push_back(tracer->Import(part).output());
  pullback->function = MakeRef<Function>(tracer->graph()->name(), tracer->graph(),
                                         BindCaptures(*tracer, *pullback), std::move(outputs));
  return pullback;
}

// Returns the backward function's inputs. A captured constant becomes a constant, and a value that
// was captured only to take its shape becomes that shape.
std::vector<Output> TapedFunction::BindCaptures(const Tracer& tracer, Pullback& pullback) const {
  std::vector<Output> inputs, externals;
  std::unordered_set<const Node*> shapes;
  for (const Value& seed : tracer.inputs()) inputs.push_back(seed.output());
  for (const auto& [outer, inner] : tracer.captures()) {
    Node& node = *inner.output().node;
    if (outer.graph() != forward_->graph()) {
      pullback.externals.push_back(outer);
      externals.push_back(inner.output());
    } else if (const Tensor* constant = outer.constant()) {
      Become(node, "Const", {{"value", *constant}, {"dtype", constant->dtype()}});
    } else if (const auto value = value_slots_.find(outer.id()); value != value_slots_.end()) {
      pullback.reads.push_back(value->second);
      inputs.push_back(inner.output());
    } else if (const auto shape = shape_slots_.find(outer.id()); shape != shape_slots_.end()) {
      pullback.reads.push_back(shape->second);
      inputs.push_back(inner.output());
      node.outputs = {info(shape->second)};
      Become(node, "Placeholder", {{"dtype", DType::kInt64}, {"shape", node.outputs[0].shape}});
      shapes.insert(&node);
    } else {
      Throw(Code::kInternal, "a gradient reads '", outer.output().node->name,
            "', which is unsaved");
    }
  }
  for (int i = 0; i < tracer.graph()->size(); ++i) {
    Node& node = tracer.graph()->node(i);
    if (std::ranges::none_of(node.inputs, [&](Output in) { return shapes.contains(in.node); })) {
      continue;
    }
    if (node.op->name != "Shape") Throw(Code::kInternal, node.op->name, " reads an unsaved value");
    Become(node, "Cast", {{"DstT", node.outputs[0].dtype}});
  }
  inputs.insert(inputs.end(), externals.begin(), externals.end());
  return inputs;
}

}  // namespace rillflow
