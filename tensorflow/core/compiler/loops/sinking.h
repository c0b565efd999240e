// Moving work out of a scan's body, to after the scan.
#pragma once

#include "tensorflow/core/compiler/loops/scan_builder.h"

namespace rillflow::loops {

// Gives the results of a scan whose body is complete. Products that no later turn needs are
// computed for all turns at once, and so are sums of products, which changes their order.
class Sinker {
 public:
  using Later = ScanBuilder::Later;
  struct Variable {
    Value carried, next;
  };

  // Calls SetNext. `stacked` are all the other inner values that may be asked for.
  Sinker(ScanBuilder& scan, std::span<const Variable> variables, ValueSpan stacked);

  Later Final(const Value& carried);
  Later Stack(const Value& inner);
  // An inner value of the last turn.
  Later Last(const Value& inner);

 private:
  // The sum of an inner value over all turns.
  Later Total(const Value& inner);
  Later TotalOfProducts(const Value& product);
  Later TotalOfSlices(const Value& padded);
  Later TotalOfLinear(const Value& result);
  Later Accumulate(const Value& inner);

  ScanBuilder& scan_;
  // For each variable that only collects a sum: its term.
  std::unordered_map<ValueId, Value> terms_;
  // The nodes that later turns depend on.
  std::vector<bool> is_recurrent_;
  // The nodes whose totals are better not added up turn by turn. Other sums are left whole, since
  // their terms may cancel.
  std::vector<bool> is_worth_sinking_;
  std::unordered_map<ValueId, Later> totals_;
  // For each right operand of summed products, the stacked left ones.
  std::unordered_map<ValueId, std::vector<Later>> left_operands_;
  int depth_ = 0;
};

}  // namespace rillflow::loops
