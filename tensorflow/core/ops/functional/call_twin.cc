// The twin of a call returns the intermediates themselves, and its gradient is another call.
#include "tensorflow/core/ops/functional/twin.h"

namespace rillflow {
namespace {

class CallTwin : public Twin {
 public:
  explicit CallTwin(Ref<TapedFunction> taped) : taped_(std::move(taped)) {}

  void Differentiate(GradContext& context, const Mask& needed) const override {
    const int count = taped_->num_inputs();
    Values seeds(taped_->num_slots());
    for (int slot = count; slot < seeds.size(); ++slot) {
      const Gradient& upstream = context.raw_grad(slot - count);
      if (upstream && taped_->Accepts(slot)) seeds[slot] = Densify(upstream);
    }
    std::vector<Gradient> gradients =
        taped_->PullbackFor(needed, PresenceOf(seeds))->Call(seeds, [&](int slot) {
          return slot < count ? context.input(slot) : context.output(slot - count);
        });
    for (int i = 0; i < count; ++i) context.set(i, std::move(gradients[i]));
  }

 private:
  const Ref<TapedFunction> taped_;
};

}  // namespace

Ref<Twin> MakeCallTwin(Attrs& attrs, Values&, Mask& watched) {
  Ref<TapedFunction> taped = TapedFunction::Of(*attrs.Find("f")->as_function(), watched);
  attrs.Set("f", taped->forward()).Set("Tout", ResultTypes(*taped->forward()));
  return MakeRef<CallTwin>(std::move(taped));
}

}  // namespace rillflow
