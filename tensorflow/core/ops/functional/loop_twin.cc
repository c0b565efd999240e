// The twin of a While counts its turns, and pushes what each turn keeps onto tensor lists. Its
// gradient is a loop of as many turns that pops them.
#include <algorithm>
#include <unordered_set>

#include "tensorflow/core/ops/functional/twin.h"
#include "tensorflow/core/ops/list/family.h"

namespace rillflow {
namespace {

// Whether the body returns its input i as it is.
bool IsInvariant(const Function& body, int i) {
  Output output = body.outputs()[i];
  while (output != body.inputs()[i] && output.node->op->name == "Identity" &&
         !output.node->attrs.Find(kGradientAttr)) {
    output = output.node->inputs[0];
  }
  return output == body.inputs()[i];
}

// Adds the loop variables that come to depend on those in the mask, after any number of turns.
Mask WithDependents(const Function& body, Mask mask) {
  std::unordered_set<ValueId> reached;
  auto is_reached = [&](Output output) { return reached.contains(output.id()); };
  for (Mask before; before != mask;) {
    before = mask;
    for (int i = 0; i < mask.size(); ++i) {
      if (mask[i]) reached.insert(body.inputs()[i].id());
    }
    for (const Node* node : body.nodes()) {
      if (!node->op->is_differentiable && !node->attrs.Find(kGradientAttr)) continue;
      if (std::ranges::none_of(node->inputs, is_reached)) continue;
      for (int k = 0; k < node->outputs.size(); ++k) {
        if (kDifferentiable.contains(node->outputs[k].dtype)) reached.insert(node->first_id + k);
      }
    }
    for (int i = 0; i < mask.size(); ++i) mask[i] = mask[i] || is_reached(body.outputs()[i]);
  }
  return mask;
}

Value EmptyList(DType dtype) {
  return Call("EmptyTensorList", {AnyElementShape(), Int(-1)}, {{"element_dtype", dtype}});
}

Value Push(const Value& list, const Value& element) {
  return Call("TensorListPushBack", {list, element});
}

// Returns the last element, and leaves the rest in `list`.
Value Pop(Value& list, const ValueInfo& element) {
  const Values popped =
      Apply("TensorListPopBack", {list, Constant(EncodeElementShape(element.shape, DType::kInt32))},
            {{"element_dtype", element.dtype}});
  list = popped[0];
  Refine(popped[1], element);
  return popped[1];
}

Value Join(const Value& list, DType dtype, const Value& element_shape) {
  return Call("TensorListConcatV2", {list, element_shape, Ints({}, DType::kInt64)},
              {{"element_dtype", dtype}});
}

ValueInfo TypeOf(const Value& value) {
  return {{value.dtype(), value.shape()}, value.info().contents};
}

// The twin's variables are the loop's own, then the count of turns, then a list per stacked slot.
struct LoopTwin : Twin {
  LoopTwin(Ref<Function> function, const Mask& watched)
      : body(std::move(function)), taped(TapedFunction::Of(*body, watched)), count(watched.size()) {
    for (int i = 0; i < count; ++i) invariant.push_back(IsInvariant(*body, i));
    for (int slot : taped->kept()) {
      if (slot < count && invariant[slot]) continue;
      const int variable = count + 1 + lists.size();
      lists[slot] = variable;
    }
  }

  Values Turn(ValueSpan variables) const {
    Values slots(variables.first(count));
    slots.append(CallFunction(taped->forward(), variables.first(count)));
    Values next(variables.size());
    for (int i = 0; i < count; ++i) next[i] = slots[invariant[i] ? i : count + i];
    next[count] = variables[count] + 1;
    for (const auto& [slot, list] : lists) next[list] = Push(variables[list], slots[slot]);
    return next;
  }

  void Differentiate(GradContext& context, const Mask& needed) const override;

  const Ref<Function> body;
  const Ref<TapedFunction> taped;
  const int count;
  Mask invariant;
  // For each stacked slot, its list's place among the variables.
  std::map<int, int> lists;
};

// The loop that runs a twin's turns backwards. The maps give places among its variables.
class BackwardLoop {
 public:
  BackwardLoop(const LoopTwin& twin, GradContext& context, const Mask& needed)
      : twin_(twin), taped_(*twin.taped), context_(context) {
    ChoosePullback(WithDependents(*twin.body, Mask(needed.begin(), needed.begin() + twin.count)));
    for (int slot : pullback_->reads) {
      const auto list = twin.lists.find(slot);
      if (list != twin.lists.end()) values_[slot] = AddVariable(context.output(list->second));
    }
    for (int i = 0; i < twin.count; ++i) {
      const GradientForm& form = pullback_->results[i];
      if (!twin.invariant[i] || !form) continue;
      // Rows of an embedding are collected, not added to a whole matrix at each turn.
      const Value& input = context.input(i);
      totals_[i] = AddVariable(form.is_sparse() ? EmptyList(GradientInfo(input.info()).dtype)
                                                : ZerosLike(input));
      if (form.is_sparse()) AddVariable(EmptyList(form.index_dtype));
    }
  }

  void SetGradients() {
    for (int i = 0; i < twin_.count; ++i) {
      if (twin_.invariant[i]) context_.set(i, context_.raw_grad(i));
    }
    if (carried_.empty() && totals_.empty()) return;
    const Values final = AddCountedLoop(context_.output(twin_.count), initial_, types_,
                                        [&](ValueSpan variables) { return Turn(variables); });
    for (const auto& [i, variable] : carried_) context_.set(i, final[variable]);
    for (const auto& [i, variable] : totals_) {
      SmallVector<Gradient, 2> terms = {Total(i, &final[variable])};
      if (context_.raw_grad(i)) terms.push_back(context_.raw_grad(i));
      context_.set(i, AddGradients(terms));
    }
  }

 private:
  int AddVariable(const Value& initial) { return AddVariable(initial, TypeOf(initial)); }
  int AddVariable(const Value& initial, const ValueInfo& type) {
    initial_.push_back(initial);
    types_.push_back(type);
    return types_.size() - 1;
  }

  // A variable carries a gradient if it has one after the loop, or gets one from another that does.
  // The rest are left alone, so that an op without a gradient matters only where one is wanted.
  void ChoosePullback(const Mask& needed) {
    Mask seeded(taped_.num_slots()), carries(twin_.count);
    for (const auto& [slot, list] : twin_.lists) {
      if (!context_.raw_grad(list) || !taped_.Accepts(slot)) continue;
      seeded[slot] = true;
      seeds_[slot] = AddVariable(context_.grad(list));
    }
    auto carry_if = [&](auto has_gradient) {
      const int before = carried_.size();
      for (int i = 0; i < twin_.count; ++i) {
        if (carries[i] || twin_.invariant[i] || !needed[i] || !has_gradient(i)) continue;
        carries[i] = seeded[twin_.count + i] = true;
        carried_[i] = AddVariable(context_.grad(i), GradientInfo(taped_.info(i)));
      }
      return carried_.size() > before;
    };
    auto has_result = [&](int i) { return static_cast<bool>(pullback_->results[i]); };
    carry_if([&](int i) { return static_cast<bool>(context_.raw_grad(i)); });
    do pullback_ = taped_.PullbackFor(needed, seeded);
    while (carry_if(has_result));
    if (!std::ranges::all_of(carried_,
                             [&](const auto& entry) { return has_result(entry.first); })) {
      pullback_ = taped_.PullbackFor(needed, seeded, carries);
    }
  }

  Values Turn(ValueSpan variables) const {
    Values next(variables), seeds(taped_.num_slots());
    for (const auto& [i, variable] : carried_) seeds[twin_.count + i] = variables[variable];
    for (const auto& [slot, variable] : seeds_) {
      const Value seed = Pop(next[variable], taped_.info(slot));
      seeds[slot] = seeds[slot] ? Call("AddN", {seeds[slot], seed}) : seed;
    }
    const std::vector<Gradient> gradients = pullback_->Call(seeds, [&](int slot) {
      const auto list = values_.find(slot);
      return list == values_.end() ? context_.input(slot)
                                   : Pop(next[list->second], taped_.info(slot));
    });
    for (const auto& [i, variable] : carried_) next[variable] = Densify(gradients[i]);
    for (const auto& [i, variable] : totals_) {
      if (gradients[i].is_sparse()) {
        next[variable] = Push(next[variable], gradients[i].values);
        next[variable + 1] = Push(next[variable + 1], gradients[i].indices);
      } else {
        next[variable] = Call("AddN", {next[variable], gradients[i].values});
      }
    }
    return next;
  }

  Gradient Total(int i, const Value* variables) const {
    const GradientForm& form = pullback_->results[i];
    if (!form.is_sparse()) return variables[0];
    const Value& input = context_.input(i);
    return {Join(variables[0], GradientInfo(input.info()).dtype, ShapeOfRows(input, kUnknownDim)),
            Join(variables[1], form.index_dtype, Ints({kUnknownDim})), DenseShapeOf(input)};
  }

  const LoopTwin& twin_;
  const TapedFunction& taped_;
  GradContext& context_;
  Ref<Pullback> pullback_;
  Values initial_;
  std::vector<ValueInfo> types_;
  // By slot: the lists of forward values, and those of their gradients at a higher order.
  std::map<int, int> values_, seeds_;
  // By input: the gradients of the loop variables, and the sums for the invariants.
  std::map<int, int> carried_, totals_;
};

void LoopTwin::Differentiate(GradContext& context, const Mask& needed) const {
  BackwardLoop(*this, context, needed).SetGradients();
}

}  // namespace

Ref<Twin> MakeLoopTwin(Attrs& attrs, Values& inputs, Mask& watched) {
  const Ref<Function> body = attrs.Find("body")->as_function();
  const Ref<Function> condition = attrs.Find("cond")->as_function();
  watched = WithDependents(*body, std::move(watched));
  auto twin = MakeRef<LoopTwin>(body, watched);
  inputs.resize(twin->count + 1 + twin->lists.size());
  inputs[twin->count] = Int(0);
  for (const auto& [slot, list] : twin->lists)
    inputs[list] = EmptyList(twin->taped->info(slot).dtype);
  std::vector<ValueInfo> types = InfosOf(body->inputs());
  for (int i = twin->count; i < inputs.size(); ++i) types.push_back(TypeOf(inputs[i]));
  attrs.Set("body", TraceFunction(twin->taped->forward()->name(), types,
                                  [&](ValueSpan variables) { return twin->Turn(variables); }));
  attrs.Set("cond", TraceFunction(condition->name(), types, [&](ValueSpan variables) {
              return CallFunction(condition, variables.first(twin->count));
            }));
  PadOutputShapes(attrs, inputs.size());
  return twin;
}

}  // namespace rillflow
