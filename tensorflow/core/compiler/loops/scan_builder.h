// Building a scan's body alongside the graph that holds it.
#pragma once

#include <functional>

#include "tensorflow/core/compiler/loops/scan.h"
#include "tensorflow/core/compiler/loops/values.h"
#include "tensorflow/core/runtime/tracer.h"

namespace rillflow::loops {

// The most memory that one tensor of all turns may take, only for the sake of speed.
inline constexpr int64_t kMostGatheredBytes = 64 << 20;

// "Outer" values belong to the graph that the thread is tracing, and "inner" ones to the body.
class ScanBuilder {
 public:
  // Gives an outer value, once Finish has been called.
  using Later = std::function<Value()>;

  ScanBuilder(Simplifier& outer, std::string name, int64_t turns, bool is_reversed);

  Simplifier& outer() const { return outer_; }
  const Graph& body() const { return *tracer_->graph(); }
  int64_t turns() const { return scan_.turns; }
  bool is_reversed() const { return scan_.is_reversed; }
  // The row of a turn, and the turn of a row.
  int64_t Mirror(int64_t index) const { return is_reversed() ? turns() - 1 - index : index; }
  // The shape with a first axis for the turns.
  Shape Stacked(const Shape& shape) const { return Concatenate({turns()}, shape); }
  // Whether such a value of every turn is within kMostGatheredBytes.
  bool IsWorthGathering(DType dtype, const Shape& shape) const;

  // From outer to inner. A carried value stays as it is unless SetNext is called.
  Value Carry(const Value& initial);
  Value Row(const Value& rows);
  Value Whole(const Value& outer);
  void SetNext(const Value& carried, const Value& next);

  // The reverse, or null for a value that is not one.
  Value InitialOf(const Value& inner) const { return OuterOf(inner, Role::kCarried); }
  Value RowsOf(const Value& inner) const { return OuterOf(inner, Role::kScanned); }
  Value WholeOf(const Value& inner) const;

  // Adds an op to the body.
  Values Add(const OpDef& op, ValueSpan inputs, const Attrs& attrs = {},
             std::string_view name = {});
  Value Call(std::string_view op, ValueSpan inputs, const Attrs& attrs = {});

  // A carried value after the last turn, and an inner value of every turn.
  Later Final(const Value& carried);
  Later Stack(const Value& inner);

  // Adds the op to the outer graph.
  void Finish();

 private:
  struct Input {
    Role role;
    Value outer, inner, next;
  };

  Value AddInput(Role role, const Value& outer, const ValueInfo& info);
  Value OuterOf(const Value& inner, Role role) const;
  std::vector<Output> BodyOutputs() const;

  Simplifier& outer_;
  Simplifier inner_;
  const Ref<Tracer> tracer_;
  Scan scan_;
  std::vector<Input> inputs_;
  // Places in inputs_, by inner value, and by outer value for rows and for wholes.
  std::unordered_map<ValueId, int> places_, rows_, wholes_;
  Values stacked_;
  // By the carried or the stacked inner value.
  std::unordered_map<ValueId, Value> finals_, stacks_;
};

}  // namespace rillflow::loops
