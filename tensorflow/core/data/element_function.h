// A user's function in a pipeline.
#pragma once

#include "tensorflow/core/data/dataset.h"
#include "tensorflow/core/graph/function.h"

namespace rillflow::data {

// Beside the traits of ops: a random op that has a seed, so that the order of calls matters.
inline constexpr uint32_t kDrawsSeeded = 1u << 31;

// The traits of the ops that the function runs, at any depth. Reading state counts for nothing.
uint32_t TraitsOf(const Function& function);

// Safe on several threads at once.
class ElementFunction {
 public:
  ElementFunction(Ref<Function> function, Element captures);
  ElementFunction(const ElementFunction&);
  ~ElementFunction();

  // Passes `first`, `second` and the captures. `results` must be neither of them.
  void Call(const Element& first, const Element& second, Element& results) const;
  void Call(const Element& arguments, Element& results) const { Call(arguments, {}, results); }
  // For a function that returns one scalar of this dtype. `what` names it in an error.
  Tensor Scalar(const Element& arguments, DType dtype, std::string_view what) const;
  bool Test(const Element& arguments) const;
  DatasetRef MakeDataset(const Element& arguments) const;

  // With unknown shapes.
  Contents ResultTypes() const;
  uint32_t traits() const { return TraitsOf(*function_); }

 private:
  Ref<Function> function_;
  Element captures_;
};

}  // namespace rillflow::data
