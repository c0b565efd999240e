// The twin of an If or a Case returns an optional for each intermediate of each branch, which has a
// value if that branch ran. Its gradient is another op of the same kind.
#include <algorithm>

#include "tensorflow/core/ops/functional/twin.h"

namespace rillflow {
namespace {

// Input 0 of the op is the selector.
Mask WithoutSelector(const Mask& mask) { return Mask(mask.begin() + 1, mask.end()); }

Value Unwrap(const Value& optional, const ValueInfo& info) {
  const Value value = Call("OptionalGetValue", {optional},
                           {{"output_types", AttrValue::ListOf(std::span(&info.dtype, 1))},
                            {"output_shapes", AttrValue::ListOf(std::span(&info.shape, 1))}});
  Refine(value, info);
  return value;
}

// One form that suits every branch's gradient for an input. The dense shape is added outside.
GradientForm CommonForm(std::span<const Ref<Pullback>> pullbacks, int input) {
  GradientForm common;
  for (const Ref<Pullback>& pullback : pullbacks) {
    const GradientForm& form = pullback->results[input];
    if (form && !form.is_sparse()) return form;
    if (form) common = {2, DType::kInt64};
  }
  return common;
}

Gradient Conform(const Gradient& gradient, const GradientForm& form, const Value& input) {
  if (!form) return {};
  if (!form.is_sparse()) return gradient ? Densify(gradient) : ZerosLike(input);
  if (gradient) return {gradient.values, Cast(gradient.indices, form.index_dtype), Value()};
  return {Zeros(GradientInfo(input.info()).dtype, ShapeOfRows(input, 0)),
          Ints({}, form.index_dtype), Value()};
}

class BranchTwin : public Twin {
 public:
  BranchTwin(const Functions& functions, bool is_case, const Mask& watched) : is_case_(is_case) {
    num_outputs_ = functions[0]->outputs().size();
    for (const Ref<Function>& function : functions) {
      const Ref<TapedFunction> taped = TapedFunction::Of(*function, WithoutSelector(watched));
      branches_.push_back({taped, num_outputs_});
      num_outputs_ += taped->num_slots() - taped->first_intermediate();
    }
  }

  int num_outputs() const { return num_outputs_; }

  Ref<Function> Forward(int index) const {
    const Branch& branch = branches_[index];
    const Ref<Function>& forward = branch.taped->forward();
    return TraceFunction(forward->name(), InfosOf(forward->inputs()), [&](ValueSpan inputs) {
      Values outputs(num_outputs_);
      for (int slot = inputs.size(); const Value& value : CallFunction(forward, inputs)) {
        outputs[branch.OutputOf(slot)] =
            branch.IsWrapped(slot) ? Call("OptionalFromValue", {value}) : value;
        ++slot;
      }
      const Value none = Call("OptionalNone", {});
      std::ranges::replace_if(outputs, [](const Value& output) { return !output; }, none);
      return outputs;
    });
  }

  void Differentiate(GradContext& context, const Mask& needed) const override {
    std::vector<Ref<Pullback>> pullbacks;
    for (const Branch& branch : branches_) {
      pullbacks.push_back(
          branch.taped->PullbackFor(WithoutSelector(needed), branch.Seeded(context)));
    }
    std::vector<GradientForm> forms;
    for (int i = 1; i < needed.size(); ++i) forms.push_back(CommonForm(pullbacks, i - 1));
    if (std::ranges::none_of(forms, &GradientForm::operator bool)) return;
    const Values parts = AddBranches(context.input(0), is_case_, branches_.size(), [&](int index) {
      std::vector<Gradient> gradients = branches_[index].Backward(context, *pullbacks[index]);
      for (int i = 0; i < forms.size(); ++i) {
        gradients[i] = Conform(gradients[i], forms[i], context.input(i + 1));
      }
      Values flat;
      FlattenGradients(gradients, flat);
      return flat;
    });
    for (int i = 1; Gradient& gradient : AssembleGradients(forms, parts)) {
      if (gradient.is_sparse()) gradient.dense_shape = DenseShapeOf(context.input(i));
      context.set(i++, std::move(gradient));
    }
  }

 private:
  struct Branch {
    bool IsWrapped(int slot) const { return slot >= taped->first_intermediate(); }
    int OutputOf(int slot) const {
      return IsWrapped(slot) ? first_optional + slot - taped->first_intermediate()
                             : slot - taped->num_inputs();
    }

    Mask Seeded(const GradContext& context) const {
      Mask seeded(taped->num_slots());
      for (int slot = taped->num_inputs(); slot < seeded.size(); ++slot) {
        seeded[slot] = context.raw_grad(OutputOf(slot)) && taped->Accepts(slot);
      }
      return seeded;
    }

    std::vector<Gradient> Backward(const GradContext& context, const Pullback& pullback) const {
      const Mask seeded = Seeded(context);
      Values seeds(seeded.size());
      for (int slot = 0; slot < seeded.size(); ++slot) {
        if (!seeded[slot]) continue;
        seeds[slot] = context.grad(OutputOf(slot));
        if (IsWrapped(slot)) seeds[slot] = Unwrap(seeds[slot], taped->info(slot));
      }
      return pullback.Call(seeds, [&](int slot) {
        if (slot < taped->num_inputs()) return context.input(slot + 1);
        const Value& output = context.output(OutputOf(slot));
        return IsWrapped(slot) ? Unwrap(output, taped->info(slot)) : output;
      });
    }

    Ref<TapedFunction> taped;
    int first_optional;
  };

  const bool is_case_;
  std::vector<Branch> branches_;
  int num_outputs_;
};

}  // namespace

Ref<Twin> MakeBranchTwin(Attrs& attrs, Values&, Mask& watched) {
  const bool is_case = attrs.Find("branches");
  Functions branches = is_case ? FunctionsOf(attrs)
                               : Functions{attrs.Find("then_branch")->as_function(),
                                           attrs.Find("else_branch")->as_function()};
  auto twin = MakeRef<BranchTwin>(branches, is_case, watched);
  for (int i = 0; i < branches.size(); ++i) branches[i] = twin->Forward(i);
  SetBranches(attrs, is_case, branches);
  PadOutputShapes(attrs, twin->num_outputs());
  return twin;
}

}  // namespace rillflow
