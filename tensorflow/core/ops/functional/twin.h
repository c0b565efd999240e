// How the ops that hold functions are differentiated. When a tape is about to record one, its twin
// runs instead: the same op, with more outputs, which are what the gradient will read.
#pragma once

#include "tensorflow/core/ops/functional/taped_function.h"

namespace rillflow {

// What the gradient needs to know about a twin, which carries this in a private attribute.
class Twin : public Object {
 public:
  // Sets the gradients for the twin's inputs. `needed` lies within `watched`.
  virtual void Differentiate(GradContext& context, const Mask& needed) const = 0;
  std::string Describe() const override { return "<twin>"; }

  // The inputs that it can give gradients for.
  Mask watched;
  // The twin's own. A transform that replaces them makes it an ordinary op again.
  Functions functions;
};

// Each turns the attributes and inputs of an op into its twin's, and may widen `watched`.
using TwinMaker = Ref<Twin> (*)(Attrs& attrs, Values& inputs, Mask& watched);
Ref<Twin> MakeCallTwin(Attrs& attrs, Values& inputs, Mask& watched);
Ref<Twin> MakeBranchTwin(Attrs& attrs, Values& inputs, Mask& watched);
Ref<Twin> MakeLoopTwin(Attrs& attrs, Values& inputs, Mask& watched);

// Gives the op a gradient.
void DifferentiateByTwin(OpDef& op, TwinMaker make);

// Says in output_shapes, if that is given, that the outputs added to make `count` are scalars.
void PadOutputShapes(Attrs& attrs, int count);

// Where the values are present.
Mask PresenceOf(ValueSpan values);

}  // namespace rillflow
